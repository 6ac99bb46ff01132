class Kinds isclass GameObject
{
  thread void main(void)
  {
    Soup soup = Constructors.NewSoup();
    soup.SetNamedTag("text", "<KUID2:5:6:7>");
    KUID kuid = soup.GetNamedTagAsKUID("text");
    soup.SetNamedTag("text", "1.5 m");
    soup.SetNamedTag("kuid", kuid);
    Interface.Print((soup.GetNamedTagAsKUID("kuid") == kuid) + " " + kuid.GetBaseString()); // expect: true <kuid:5:6>
    soup.AddUniqueNamedSoup(soup);
    Interface.Print(soup.AsString() + "end");
    // expect: text "1.5 m"
    // expect: kuid <kuid2:5:6:7>
    // expect: 2
    // expect: {
    // expect:   text "1.5 m"
    // expect:   kuid <kuid2:5:6:7>
    // expect: }
    // expect: end

    soup.SetNamedTag("me", GetGameObjectID());
    GameObjectID id = Router.SerialiseGameObjectIDFromString(soup.GetNamedTagAsGameObjectID("me").SerialiseToString());
    Interface.Print(id.DoesMatch(me) + " " + (Router.GetGameObject(id) == me) + " " + GetName() + id.GetDebugString()); // expect: true true Kinds#1

    Soup view = soup.GetLockedReference();
    view.Copy(view);
    view.Clear();
    Interface.Print(view.IsLocked() + " " + soup.CountTags()); // expect: false 4
    soup.GetLockedReference().GetNamedSoup("2").Clear(); // expect runtime error: locked
  }
};
