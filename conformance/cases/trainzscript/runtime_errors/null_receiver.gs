class Wagon { public void Load(int tons) { } };

class Fault isclass GameObject
{
  int Tons() { Interface.Print("arguments first"); return 1; } // expect: arguments first

  thread void main(void)
  {
    Wagon wagon;
    wagon.Load(Tons()); // expect runtime error: ER_NullReference
  }
};
