// Compiled code divides by a constant without dividing. It must agree with a real division.
class Division
{
    int wrong = 0;

    void Compare(int quotient, int remainder, int n, int[] divisors, int at)
    {
        if (quotient != n / divisors[at] or remainder != n % divisors[at]) wrong++;
    }

    void Try(int n, int[] d)
    {
        Compare(n / 2, n % 2, n, d, 0);
        Compare(n / 3, n % 3, n, d, 1);
        Compare(n / 7, n % 7, n, d, 2);
        Compare(n / 4096, n % 4096, n, d, 3);
        Compare(n / 1000003, n % 1000003, n, d, 4);
        Compare(n / 2147483647, n % 2147483647, n, d, 5);
        Compare(n / -1, n % -1, n, d, 6);
    }

    void main(void)
    {
        int[] d = new int[7];
        int i;

        d[0] = 2; d[1] = 3; d[2] = 7; d[3] = 4096; d[4] = 1000003; d[5] = 2147483647; d[6] = -1;
        for (i = 0; i < 10000; i++)
        {
            Try(i - 5000, d);
            Try(2147483647 - i, d);
            Try(-2147483647 - 1 + i, d);
            Try(i * -1000003, d);
        }
        Try(-2147483647 - 1, d);
        Interface.Print(wrong); // expect: 0
    }
};
