// `railyard run .` runs this bundle, and `railyard test .` checks the lines that it expects.

class Announcer isclass GameObject
{
  void Announce(string train, int platform)
  {
    Interface.Print("The " + train + " is arriving at platform " + platform);
  }

  thread void main(void)
  {
    Announce("express", 2); // expect: The express is arriving at platform 2
  }
};
