// Nothing here refers to the listeners, but a message or an id can still reach each of them.

class Listener isclass GameObject
{
  public string name;

  void Heard(Message msg) { Interface.Print(name + " heard " + msg.major); }

  public Listener Named(string given) { name = given; return me; }
  public void Handle(GameObject target, string major) { AddHandler(target, major, "", "Heard"); }

  public void Overhear(GameObject target)
  {
    Sniff(target, "Sniffed", "", true);
    Handle(me, "Sniffed");
  }
};

class Yard isclass GameObject
{
  GameObject nobody;

  void Churn()
  {
    int i;
    for (i = 0; i < 300; i++)
      (new Listener()).Named("short-lived " + i).Handle(new Listener(), "Direct");
  }

  void BroadcastByAssignment()
  {
    Listener other = new Listener();
    other = null;
    SendMessage(other, "Assigned", "");
  }

  void BroadcastByGoto()
  {
    goto send;
    Listener skipped = new Listener();
    send: SendMessage(skipped, "Skipped", "");
  }

  void BroadcastBySwitch()
  {
    switch (1)
    {
      case 0: Listener skipped = new Listener();
      case 1: SendMessage(skipped, "Switched", "");
    }
  }

  thread void main(void)
  {
    (new Listener()).Named("tied").Handle(me, "Direct");
    (new Listener()).Named("sniffer").Overhear(me);
    string[] majors = Str.Tokens("Field Assigned Skipped Switched", " ");
    int i;
    for (i = 0; i < majors.size(); i++)
      (new Listener()).Named("loner").Handle(new Listener(), majors[i]);
    int id = (new Listener()).Named("by number").GetId();
    string text = (new Listener()).Named("by text").GetGameObjectID().SerialiseToString();
    Soup soup = Constructors.NewSoup();
    soup.SetNamedTag("id", (new Listener()).Named("by soup").GetGameObjectID());
    Churn();

    SendMessage(me, "Direct", ""); // expect: tied heard Direct
    SendMessage(me, "Sniffed", ""); // expect: sniffer heard Sniffed
    SendMessage(nobody, "Field", ""); // expect: loner heard Field
    BroadcastByAssignment(); // expect: loner heard Assigned
    BroadcastByGoto(); // expect: loner heard Skipped
    BroadcastBySwitch(); // expect: loner heard Switched
    Print(Router.GetGameObject(id)); // expect: by number
    Print(Router.GetGameObject(Router.SerialiseGameObjectIDFromString(text))); // expect: by text
    Print(Router.GetGameObject(soup.GetNamedTagAsGameObjectID("id"))); // expect: by soup
  }

  void Print(GameObject found) { Interface.Print((cast<Listener>found).name); }
};
