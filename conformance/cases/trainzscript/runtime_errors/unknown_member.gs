// A member of the game's that Railyard lacks compiles, and fails only if it is reached.
class Cab isclass Locomotive
{
  float Pressure() { return GetEngineParam("main-reservoir-pressure") * 2; } // expect runtime error: not known to Railyard

  thread void main(void)
  {
    if (GetMyTrain())
      GetMyTrain().SoundHorn();
    Interface.Print("started"); // expect: started
    Pressure();
  }
};
