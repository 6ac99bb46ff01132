// A stand-in for the game's scripts folder, which is known by a gs.gs that declares GameObject.
class GSObject { };

game class GameObject isclass GSObject
{
  public native void Sleep(float seconds);
  public native void Whistle();
  public void Nap() { Sleep(2); }
};
