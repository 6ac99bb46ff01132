// stopped by: memory
class Main isclass GameObject
{
    thread void main()
    {
        Soup soup = Constructors.NewSoup();
        int i;
        while (true) soup.SetNamedSoup("copy" + i++, soup);
    }
};
