// stopped by: memory
class Main isclass GameObject
{
    thread void main()
    {
        int[] all = new int[2147483647];
    }
};
