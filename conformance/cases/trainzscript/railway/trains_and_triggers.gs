// args: --layout station.toml
class Driver isclass GameObject
{
  void Heard(Message msg)
  {
    Train train = msg.src;
    Trigger trigger = msg.dst;
    Interface.Print(train.GetTrainDisplayName() + " " + msg.minor + " " + trigger.GetLocalisedName());
  }

  thread void main(void)
  {
    Train train = World.GetTrainList()[0];
    Vehicle[] vehicles = train.GetVehicles();
    Interface.Print(vehicles[1].GetLength() + " " + (vehicles[1].GetMyTrain() == train) + " " + vehicles[1].GetDirectionRelativeToTrain());
    // expect: 0.4 true true
    Interface.Print(train.GetFrontmostLocomotive().GetName()); // expect: V 60

    Trigger[] triggers = World.GetTriggerList();
    int i;
    for (i = 0; i < triggers.size(); i++)
      AddHandler(triggers[i], "Object", "", "Heard");
    Sniff(triggers[1], "Object", "Leave", true);
    train.SetDCCThrottle(0.5);
    Interface.Print(train.GetTrainVelocity()); // expect: 0.63
    Sleep(0.5);
    // expect: Goods Enter m
    Interface.Print("locked: " + !World.GetJunctionList()[0].SetDirection(Junction.DIRECTION_RIGHT));
    // expect: locked: true
    on "Object", "Leave":
    // expect: Goods Leave w2
    train.SetDCCThrottle(0);
    Sleep(1);
    // expect: Goods Stopped m
    train.SetDCCThrottle(-1);
    Interface.Print(vehicles[0].GetVelocity() + " " + train.IsStopped()); // expect: -1.26 false
    train.SetDCCThrottle(1); // expect runtime error: turn
  }
};
