// Keeps every train moving. Each block entered makes an object with a handler, an id and a thread.

class Passage isclass GameObject
{
  Soup record = Constructors.NewSoup();

  void Noted(Message msg) { record.SetNamedTag("note", msg.minor); }

  public thread void Follow(GameObject trigger)
  {
    record.SetNamedTag("at " + World.GetSeconds(), trigger.GetName());
    AddHandler(me, "Passage", "", "Noted");
    PostMessage(me, "Passage", "Over " + GetId(), 60);
    on "Passage", "": record.SetNamedTag("is itself", GetGameObjectID().DoesMatch(me));
  }
};

class Dispatcher isclass GameObject
{
  int entered;

  void Entered(Message msg)
  {
    entered++;
    (new Passage()).Follow(msg.dst);
  }

  thread void main(void)
  {
    Trigger[] triggers = World.GetTriggerList();
    Train[] trains = World.GetTrainList();
    int i, round;
    for (i = 0; i < triggers.size(); i++)
      AddHandler(triggers[i], "Object", "Enter", "Entered");
    while (true)
    {
      for (round = 0; round < 720; round++)
      {
        for (i = 0; i < trains.size(); i++)
          trains[i].SetDCCThrottle(0.55);
        Sleep(5);
      }
      Interface.Print(entered + " blocks entered");
    }
  }
};
