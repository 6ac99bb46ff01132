// stopped by: steps
class Main isclass GameObject
{
    thread void main()
    {
        string text = "rail";
        int i;
        for (i = 0; i < 18; i++) text = text + text;
        string same = text + "";
        while (text == same) Str.Find(text, "yard", 0);
    }
};
