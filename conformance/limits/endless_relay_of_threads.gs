// stopped by: steps
class Main isclass GameObject
{
    thread void Pass() { Pass(); }

    thread void main()
    {
        Pass();
    }
};
