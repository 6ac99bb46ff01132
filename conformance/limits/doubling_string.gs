// stopped by: memory
class Main isclass GameObject
{
    thread void main()
    {
        string text = "rail";
        while (true) text = text + text;
    }
};
