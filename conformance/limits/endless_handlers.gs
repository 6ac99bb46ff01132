// ends with: ER_StackOverflow
class Main isclass GameObject
{
    void Echo(Message msg) { SendMessage(me, "ping", ""); }

    thread void main()
    {
        AddHandler(me, "ping", "", "Echo");
        SendMessage(me, "ping", "");
    }
};
