// args: --layout station.toml
class Automatic isclass GameObject
{
  Signal home, starter;

  void Report()
  {
    Sleep(0);
    Interface.Print(home.GetSignalState() + " " + starter.GetSignalState());
  }

  thread void main(void)
  {
    home = World.GetSignalList()[0];
    starter = World.GetSignalList()[2];
    home.SetSignalState(Signal.AUTOMATIC, "");
    Report(); // expect: 1 0
    starter.SetSignalState(Signal.GREEN, "");
    Report(); // expect: 2 2
    World.GetTrainList()[0].SetDCCThrottle(0.5);
    Sleep(1);
    Report(); // expect: 0 2
    World.GetTrainList()[0].SetDCCThrottle(0);
  }
};
