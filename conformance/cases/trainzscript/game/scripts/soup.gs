include "gs.gs"

final game class Soup isclass GSObject
{
  public native void SetNamedTag(string name, int value);
  public native string GetNamedTag(string name);
  public string Twice(string name) { return GetNamedTag(name) + GetNamedTag(name); }
};
