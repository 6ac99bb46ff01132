// stopped by: memory
class Main isclass GameObject
{
    thread void Idle() { Sleep(1000.0); }

    thread void main()
    {
        while (true) Idle();
    }
};
