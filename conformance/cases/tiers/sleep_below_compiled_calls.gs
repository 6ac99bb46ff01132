// Two threads sleep at the bottom of compiled recursion, each frame holding a young string.
class Depth isclass GameObject
{
    int Descend(int depth, int nap)
    {
        string held = "d" + depth;

        if (depth == 0)
        {
            if (nap) Sleep(1.0);
            return 0;
        }
        return Descend(depth - 1, nap) + held.size();
    }

    thread void Work(int depth)
    {
        int total = 0;
        int i;

        for (i = 0; i < 300; i++) total = total + Descend(depth, i % 100 == 99);
        Interface.Print(total + " at " + World.GetSeconds());
    }

    thread void main(void)
    {
        Work(9);
        Work(200);
    }
};
// expect: 5400 at 3
// expect: 207600 at 3
