// stopped by: steps
class Main isclass GameObject
{
    thread void main()
    {
        int[] all;
        while (true) all = new int[500000];
    }
};
