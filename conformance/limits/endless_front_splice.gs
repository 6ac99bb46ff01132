// stopped by: steps
class Main isclass GameObject
{
    thread void main()
    {
        int[] all = new int[500000];
        int[] one = new int[1];
        while (true)
        {
            all[0, 0] = one;
            all[0, 1] = null;
        }
    }
};
