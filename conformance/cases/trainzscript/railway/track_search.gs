// args: --layout station.toml
class Searches isclass GameObject
{
  // Each object with its distance, and '+' if it faces the way of the search.
  void Show(GSTrackSearch search)
  {
    string line = ">";
    MapObject found;
    while (found = search.SearchNext())
    {
      line = line + " " + found.GetName() + "@" + search.GetDistance();
      if (search.GetFacingRelativeToSearchDirection())
        line = line + "+";
    }
    Interface.Print(line);
  }

  Trackside At(string name) { return cast<Trackside>Router.GetGameObject(name); }

  thread void main(void)
  {
    Junction points = World.GetJunctionList()[0];
    Show(At("w1").BeginTrackSearch(true));
    // expect: > w2@1+ Vans@1.1+ V 60@1.4+ Home@1.5+ Points@1.5+ Back@1.5 m@3+ Starter@4.5+ e@5+
    Show(At("Home").BeginTrackSearch(false));
    // expect: > V 60@0.1 Vans@0.4 w2@0.5 w1@1.5
    Show(At("Back").BeginTrackSearch(true));
    // expect: > Points@0 Home@0 V 60@0.1 Vans@0.4 w2@0.5 w1@1.5
    Show(points.BeginTrackSearch(Junction.DIRECTION_RIGHT));
    // expect: > s@0.5+
    Show(points.BeginTrackSearch(Junction.DIRECTION_BACKWARD));
    // expect: > Home@0 V 60@0.1 Vans@0.4 w2@0.5 w1@1.5

    points.SetDirection(Junction.DIRECTION_RIGHT);
    Show(At("V 60").BeginTrackSearch(true));
    // expect: > Home@0.1+ Points@0.1+ s@0.6+
    Show(At("m").BeginTrackSearch(false));
    // expect: > Back@1.5+ Points@1.5
    Show(new Loose().BeginTrackSearch(true));
    // expect: >
  }
};

class Loose isclass Signal { };
