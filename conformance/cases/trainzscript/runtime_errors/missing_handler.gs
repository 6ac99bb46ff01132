class Fault isclass GameObject
{
  void OnBell(string wrong) { }

  thread void main(void) { AddHandler(me, "Bell", "", "OnBell"); } // expect runtime error: ER_NativeCallError
};
