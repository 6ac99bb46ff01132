class Nested isclass GameObject
{
  void Inner()
  {
    wait()
    {
      on "Door", "Shut":
        Interface.Print("inner left by return");
        return;
    }
  }

  thread void main(void)
  {
    Message msg;
    PostMessage(me, "Bell", "1", 1);
    PostMessage(me, "Bell", "lost in the inner wait", 2);
    PostMessage(me, "Door", "Shut", 3);
    PostMessage(me, "Bell", "2", 3.5);
    PostMessage(me, "Bell", "3", 3.6);
    PostMessage(me, "Bell", "4", 9);
    wait()
    {
      on "Bell", "", msg:
        Interface.Print(msg.minor + " at " + World.GetSeconds());
        if (msg.minor == "2")
          goto done;
        Inner();
        Sleep(1);
        continue;
    }
  done:
    on "Bell", "", msg:
    Interface.Print(msg.minor);
  }
};
// expect: 1 at 1
// expect: inner left by return
// expect: 2 at 4
// expect: 4
