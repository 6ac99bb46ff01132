// args: --layout line.toml --until 1m
include "block_signal.gs"

class AspectTest isclass GameObject
{
  Signal[] signals = World.GetSignalList();

  void Report(string when)
  {
    string aspects = "";
    int i;
    Sleep(2);
    for (i = 0; i < signals.size(); i++)
      aspects[i] = "RYG"[signals[i].GetSignalState()];
    Interface.Print(when + ": " + aspects);
  }

  thread void main(void)
  {
    Report("clear line"); // expect: clear line: GGY

    Junction points = World.GetJunctionList()[0];
    points.SetDirection(Junction.DIRECTION_RIGHT);
    Report("points set for the spur"); // expect: points set for the spur: GYR
    points.SetDirection(Junction.DIRECTION_LEFT);

    Train goods = World.GetTrainList()[0];
    Sniff(Router.GetGameObject("b"), "Object", "Leave", true);
    goods.SetDCCThrottle(1);
    on "Object", "Leave":
    goods.SetDCCThrottle(0);
    Report("train in C"); // expect: train in C: YRY
    Interface.Print((cast<BlockSignal>signals[1]).GetReason()); // expect: Class 37 is in the block
  }
};
