class Fault isclass GameObject
{
  native int Gauge();

  thread void main(void) { Gauge(); } // expect runtime error: ER_NativeCallError
};
