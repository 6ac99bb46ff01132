// Threads of one owner leave a wait in any order, and the rest still wake oldest first.
class Crowd isclass GameObject
{
  string order = "";

  thread void Passenger(int seat)
  {
    Message msg;
    wait()
    {
      on "Stop", "", msg:
        if (Str.ToInt(msg.minor) == seat)
          break;
        order = order + seat;
        continue;
    }
  }

  thread void main(void)
  {
    int seat;
    for (seat = 0; seat < 5; seat++)
      Passenger(seat);
    string[] stops = Str.Tokens("0 3 1 4 2 9", " ");
    for (seat = 0; seat < stops.size(); seat++)
    {
      PostMessage(me, "Stop", stops[seat], 0);
      Sleep(1);
      order = order + ".";
    }
    Interface.Print(order); // expect: 1234.124.24.2...
  }
};
