// Puts COUNT threads to sleep at once, each one call deep. The harness rewrites the count.

class Threads isclass GameObject
{
    define int COUNT = 1000;

    int asleep = 0;

    void Doze(void)
    {
        asleep++;
        Sleep(2.0);
        asleep--;
    }

    thread void Sleeper(void)
    {
        Doze();
    }

    thread void main(void)
    {
        int i;

        for (i = 0; i < COUNT; i++) Sleeper();
        Sleep(1.0);
        Interface.Print(asleep);
    }
};
