// A Soup is a view of a table of tags, which natives keep.

final game class Soup isclass GSObject
{
  object $tags;
  // The same table, or null in a locked view.
  object $writable;

  public void SetNamedTag(string name, string value) { $Soups.SetText($writable, name, value); }
  public void SetNamedTag(string name, int value) { $Soups.SetInt($writable, name, value); }
  public void SetNamedTag(string name, float value) { $Soups.SetFloat($writable, name, value); }
  public void SetNamedTag(string name, bool value) { $Soups.SetInt($writable, name, value); }

  public void SetNamedTag(string name, KUID value)
  {
    if (value)
      $Soups.SetKuid($writable, name, value.$number);
    else
      $Soups.SetText($writable, name, "");
  }

  public void SetNamedTag(string name, GameObjectID value)
  {
    if (value)
      $Soups.SetId($writable, name, value.$Stored());
    else
      $Soups.SetText($writable, name, "");
  }

  public string GetNamedTag(string name) { return $Soups.Text($tags, name); }
  public int GetNamedTagAsInt(string name) { return $Soups.Int($tags, name, 0); }
  public int GetNamedTagAsInt(string name, int fallback) { return $Soups.Int($tags, name, fallback); }
  public float GetNamedTagAsFloat(string name) { return $Soups.Float($tags, name, 0); }
  public float GetNamedTagAsFloat(string name, float fallback) { return $Soups.Float($tags, name, fallback); }
  public bool GetNamedTagAsBool(string name) { return $Soups.Int($tags, name, 0) != 0; }
  public bool GetNamedTagAsBool(string name, bool fallback) { return $Soups.Int($tags, name, fallback) != 0; }
  public KUID GetNamedTagAsKUID(string name) { return $Kuids.Numbered($Soups.Kuid($tags, name)); }
  public GameObjectID GetNamedTagAsGameObjectID(string name) { return $Ids.Of($Soups.Id($tags, name)); }

  public void SetNamedSoup(string name, Soup value) { $Soups.SetChild($writable, name, $Soups.TagsOf(value)); }
  public void AddUniqueNamedSoup(Soup value) { $Soups.AddChild($writable, $Soups.TagsOf(value)); }

  public Soup GetNamedSoup(string name)
  {
    object child = $Soups.Child($tags, name);
    if (!child)
      return $Soups.View($Soups.New(), true);
    return $Soups.View(child, $writable != null);
  }

  public Soup GetNamedSoupAdd(string name)
  {
    if (!$Soups.Child($tags, name))
      $Soups.SetChild($writable, name, null);
    return $Soups.View($Soups.Child($tags, name), $writable != null);
  }

  public int CountTags() { return $Soups.Count($tags); }
  public string GetIndexedTagName(int index) { return $Soups.NameAt($tags, index); }
  public int GetIndexForNamedTag(string name) { return $Soups.IndexOf($tags, name); }
  public void RemoveNamedTag(string name) { $Soups.Remove($writable, name); }
  public void Clear() { $Soups.Replace($writable, null); }

  public void Copy(Soup from)
  {
    object original = $Soups.TagsOf(from);
    if (!$writable)
      $tags = $writable = $Soups.New();
    $Soups.Replace($writable, original);
  }

  public bool IsLocked() { return !$writable; }
  public Soup GetLockedReference() { return $Soups.View($tags, false); }
  public string AsString() { return $Soups.Format($tags); }
  public void Log() { Interface.Log($Soups.Format($tags)); }
};

static class $Soups
{
  Soup View(object tags, bool isWritable)
  {
    Soup view = new Soup();
    view.$tags = tags;
    if (isWritable)
      view.$writable = tags;
    return view;
  }

  object TagsOf(Soup soup)
  {
    if (!soup)
      return null;
    return soup.$tags;
  }

  native object New();
  native void SetText(object tags, string name, string value);
  native void SetInt(object tags, string name, int value);
  native void SetFloat(object tags, string name, float value);
  native void SetKuid(object tags, string name, int number);
  native void SetId(object tags, string name, int id);
  // These three store a deep copy, and take null for an empty table.
  native void SetChild(object tags, string name, object original);
  native void AddChild(object tags, object original);
  native void Replace(object tags, object original);
  native void Remove(object tags, string name);

  native string Text(object tags, string name);
  native int Int(object tags, string name, int fallback);
  native float Float(object tags, string name, float fallback);
  // These two give 0 for a tag of any other kind.
  native int Kuid(object tags, string name);
  native int Id(object tags, string name);
  native object Child(object tags, string name);
  native int Count(object tags);
  native string NameAt(object tags, int index);
  native int IndexOf(object tags, string name);
  native string Format(object tags);
};
