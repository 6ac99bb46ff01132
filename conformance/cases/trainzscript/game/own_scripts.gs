// args: -I scripts
// The game's classes replace ours, and their natives bind to ours by class and signature.
class Creator isclass GameObject
{
  thread void main(void)
  {
    Nap();
    Soup soup = Constructors.NewSoup();
    soup.SetNamedTag("axles", 4);
    Interface.Print(soup.Twice("axles") + " " + World.GetSeconds()); // expect: 44 2
    Whistle(); // expect runtime error: GameObject.Whistle
  }
};
