// A value that may be meant for a constant that Railyard lacks is not taken for the default.
class Lamp isclass Signal
{
  void Say(int state)
  {
    switch (state)
    {
      case EX_RESTRICTED: Interface.Print("restricted"); // expect runtime error: EX_RESTRICTED
      default: Interface.Print("other");
      case EX_STOP: Interface.Print("stop"); // expect: stop
    }
  }

  thread void main(void) { Say(EX_STOP); Say(25); }
};
