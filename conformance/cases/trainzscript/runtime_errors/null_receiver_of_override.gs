// The message is the same whether or not the compiler can tell which body would run.
class Wagon { public void Load() { } };
class Hopper isclass Wagon { public void Load() { } };

class Fault isclass GameObject
{
  thread void main(void)
  {
    Wagon wagon = new Wagon();
    wagon = new Hopper();
    wagon = null;
    wagon.Load(); // expect runtime error: Cannot use a member of null
  }
};
