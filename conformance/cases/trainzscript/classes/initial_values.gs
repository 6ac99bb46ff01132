class Early
{
  public int first = Prepare();
  public int Prepare() { return 1; }
};

class Mixin { public string name = "mixin"; };

class Late isclass Early, Mixin
{
  public int reset = 0;
  public int left;
  public string copy = name + first;

  public int Prepare() { reset = left = 9; return 2; }
};

class Initial isclass GameObject
{
  thread void main(void)
  {
    Late late = new Late();
    Interface.Print(late.reset + " " + late.left + " " + late.copy); // expect: 0 9 mixin2
  }
};
