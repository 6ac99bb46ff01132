// The library's methods are virtual too, and a script's override gets strings of its own.
class Quiet isclass GameObject
{
  public void Exception(string reason)
  {
    reason[0] = 'J';
    Interface.Print("ignored " + reason);
  }

  public void Sleep(float seconds) { inherited(seconds * 2); }
};

class Overrides isclass GameObject
{
  thread void main(void)
  {
    GameObject quiet = new Quiet();
    quiet.Exception("jam"); // expect: ignored Jam
    quiet.Sleep(1);
    GameObject plain = me;
    plain.Sleep(1);
    Interface.Print(World.GetSeconds()); // expect: 3
  }
};
