class Slow isclass GameObject
{
  int Nap() { Sleep(1); return 1; } // expect runtime error: ER_ThreadError
  int rested = Nap();
};

class Fault isclass GameObject
{
  thread void main(void) { new Slow(); }
};
