// However a thread leaves a wait, the messages kept for it are dropped.
class Leaver isclass GameObject
{
  void PostThree(void)
  {
    PostMessage(me, "Bell", "first", 1);
    PostMessage(me, "Bell", "kept", 2);
    PostMessage(me, "Bell", "late", 9);
  }

  void ByReturn(void)
  {
    wait() { on "Bell", "": Sleep(3); return; }
  }

  void PrintNext(string way)
  {
    Message msg;
    on "Bell", "", msg:
    Interface.Print(way + " " + msg.minor);
  }

  thread void main(void)
  {
    PostThree();
    ByReturn();
    PrintNext("return"); // expect: return late

    PostThree();
    wait() { on "Bell", "": Sleep(3); goto outside; }
  outside:
    PrintNext("goto"); // expect: goto late

    PostThree();
    Message msg;
    int turn;
    for (turn = 0; turn < 2; turn++)
      wait() { on "Bell", "", msg: Interface.Print(msg.minor); Sleep(3); }
    // expect: first
    // expect: late
  }
};
