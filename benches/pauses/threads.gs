// A hundred thousand sleeping threads, each holding a kilobyte.

class Threads isclass GameObject
{
    int total = 0;

    thread void Sleeper(int number)
    {
        int[] held = new int[120];
        Sleep(10.0 + number % 100);
        total = total + held.size();
    }

    thread void main(void)
    {
        Threads[] recent = new Threads[200000];
        int i;

        for (i = 0; i < 100000; i++)
        {
            Sleeper(i);
            if (i % 1000 == 0) Sleep(0.001);
        }
        for (i = 0; i < 20000000; i++) recent[i % recent.size()] = new Threads();
        Sleep(200.0);
        Interface.Print(total);
    }
};
