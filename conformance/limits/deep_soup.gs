// ends with: done
class Main isclass GameObject
{
    thread void main()
    {
        Soup top = Constructors.NewSoup();
        Soup inner = top;
        int i;
        for (i = 0; i < 20000; i++) inner = inner.GetNamedSoupAdd("k");
        Constructors.NewSoup().Copy(top);
        Interface.Print("done");
    }
};
