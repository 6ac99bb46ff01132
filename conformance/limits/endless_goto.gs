// stopped by: steps
class Main isclass GameObject
{
    thread void main()
    {
        again: goto again;
    }
};
