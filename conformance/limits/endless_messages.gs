// stopped by: memory
class Main isclass GameObject
{
    thread void main()
    {
        while (true) PostMessage(me, "major", "minor", 1000.0);
    }
};
