class Wagon {};
class Braked { public int force = 5; };
class Hopper isclass Wagon {};
class Caboose isclass Wagon, Braked {};

class Casts isclass GameObject
{
  thread void main(void)
  {
    object[] all = new object[5];
    int pass, i, wagons = 0, force = 0;

    all[0] = new Wagon();
    all[1] = new Hopper();
    all[2] = new Caboose();
    all[3] = new Braked();
    for (pass = 0; pass < 10000; pass++)
      for (i = 0; i < all.size(); i++)
      {
        Braked braked = cast<Braked>all[i];
        if (cast<Wagon>all[i]) wagons++;
        if (braked) force = force + braked.force;
      }
    Interface.Print(wagons + " " + force); // expect: 30000 100000
  }
};
