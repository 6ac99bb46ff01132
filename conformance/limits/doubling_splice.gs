// stopped by: memory
class Main isclass GameObject
{
    thread void main()
    {
        int[] all = new int[4];
        while (true) all[0, 0] = all;
    }
};
