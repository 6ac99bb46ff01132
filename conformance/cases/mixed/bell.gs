class Bell isclass GameObject
{
    void OnCrack(Message message) { Exception("cracked"); }
    void OnDoze(Message message) { Sleep(1); }

    public void Crack() { AddHandler(me, "crack", "", "OnCrack"); SendMessage(me, "crack", ""); }
    public void Doze() { AddHandler(me, "doze", "", "OnDoze"); SendMessage(me, "doze", ""); }
    public void Nap() { Sleep(1); }

    public string Hear(string code)
    {
        Message message;
        PostMessage(me, "bell", code, 2);
        wait()
        {
            on "bell", "wrong": Exception("wrong code");
            on "bell", "", message: return message.minor;
        }
        return null;
    }
};

class Sleeper isclass GameObject
{
    int rested = Rest();
    int Rest() { Sleep(1); return 1; }
};
