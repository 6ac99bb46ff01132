class Counter isclass GameObject
{
    int count;

    public int Add(int n) { count = count + n; return count; }
    public string Shout(string text) { return text + "!"; }
    public float Half(float x) { return x / 2.0; }
    public void Nap(float seconds) { Sleep(seconds); }
    public Counter Self() { return me; }

    public int[] Doubled(int[] numbers)
    {
        int i;
        for (i = 0; i < numbers.size(); i++) numbers[i] = numbers[i] * 2;
        return numbers;
    }
};
