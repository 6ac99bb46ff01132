// args: --layout scripted.toml
class Lantern isclass Signal
{
  public void Init(Asset asset)
  {
    inherited(asset);
    Interface.Print(GetName() + " sees a " + World.GetTriggerList()[0].GetGSClassName());
  }

  public void SetProperties(Soup soup)
  {
    inherited(soup);
    Interface.Print(soup.GetNamedTagAsInt("lamps") + " lamps, " + soup.GetNamedTag("side"));
  }
};

class Counter isclass Trigger { };

class Test isclass GameObject
{
  thread void main(void) { Interface.Print("main"); }
};
// expect: Exit sees a Counter
// expect: 3 lamps, left
// expect: main
