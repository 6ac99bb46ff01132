// Thousands of signal boxes, each a thread that waits, passing trains on by bell codes.

include "gs.gs"

class Register
{
    public int entries = 0;
    public int refusals = 0;
    public int check = 0;
};

class SignalBox isclass GameObject
{
    public int number;
    public SignalBox ahead;
    public Register register;
    public int trips = 0;
    bool occupied = false;

    public void Offer(float seconds)
    {
        occupied = true;
        PostMessage(ahead, "Bell", "Offer", seconds);
    }

    void Cleared(Message msg)
    {
        register.entries++;
    }

    public thread void Work(void)
    {
        Message msg;

        AddHandler(me, "Bell", "Accepted", "Cleared");
        wait()
        {
            on "Bell", "Offer", msg:
                if (occupied)
                {
                    register.refusals++;
                    PostMessage(cast<GameObject>(msg.src), "Bell", "Refused", 1.0);
                }
                else
                {
                    PostMessage(cast<GameObject>(msg.src), "Bell", "Accepted", 1.0);
                    register.check = (register.check * 31 + number) % 1000003;
                    // A box that has worked its turn sends the train to the sidings.
                    if (trips-- > 0) Offer(2 + number % 5);
                }
                continue;

            on "Bell", "Refused":
                Offer(3.0);
                continue;

            on "Bell", "Accepted":
                occupied = false;
                continue;
        }
    }
};

class Messages isclass GameObject
{
    define int BOXES = 4000;
    define int TRIPS = 80;

    thread void main(void)
    {
        Register register = new Register();
        SignalBox[] boxes = new SignalBox[BOXES];
        int i;

        for (i = 0; i < BOXES; i++) boxes[i] = new SignalBox();
        for (i = 0; i < BOXES; i++)
        {
            boxes[i].number = i;
            boxes[i].ahead = boxes[(i + 1) % BOXES];
            boxes[i].register = register;
            boxes[i].trips = TRIPS;
            boxes[i].Work();
            if (i % 3 == 0) boxes[i].Offer(1.0);
        }
        Sleep(86400.0);
        Interface.Print("entries " + register.entries + " refusals " + register.refusals);
        Interface.Print("check " + register.check);
    }
};
