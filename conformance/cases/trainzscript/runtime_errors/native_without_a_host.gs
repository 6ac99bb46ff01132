class Horn
{
  public native void Sound(int blasts);

  void main() { Sound(2); } // expect runtime error: ER_NativeCallError: the native method 'Horn.Sound' is not known
};
