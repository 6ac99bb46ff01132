// Weighs wagons one at a time, and keeps the day's total.

class Weighbridge isclass GameObject
{
    float total;

    public float Weigh(float[] wagons)
    {
        float train = 0.0;
        int i;
        for (i = 0; i < wagons.size(); i++)
        {
            Sleep(4.0);
            train = train + wagons[i];
        }
        total = total + train;
        return train;
    }

    public float Total() { return total; }
};
