include "Signal.gs"
include "Vehicle.gs"

// Red with a train in its block, yellow before a red signal or the end of the line, or else green.
class BlockSignal isclass Signal
{
  int lit = AUTOMATIC;
  string reason = "";

  // The state that the line ahead calls for.
  public int Survey(void)
  {
    GSTrackSearch search = BeginTrackSearch(true);
    MapObject found, last;

    reason = "";
    while (found = search.SearchNext())
    {
      last = found;
      if (found.isclass(Vehicle))
      {
        reason = GetAsset().GetStringTable().GetString1("occupied", found.GetLocalisedName());
        return RED;
      }
      Signal next = cast<Signal>found;
      if (next and search.GetFacingRelativeToSearchDirection())
      {
        if (next.GetSignalState() == RED)
          return YELLOW;
        return GREEN;
      }
    }
    if (cast<Junction>last)
    {
      reason = GetAsset().GetStringTable().GetString("set-against");
      return RED;
    }
    return YELLOW;
  }

  public string GetReason(void) { return "" + reason; }

  string Lamp(int state)
  {
    switch (state)
    {
      case GREEN: return "green";
      case YELLOW: return "yellow";
      default: return "red";
    }
  }

  void Show(int state)
  {
    if (state == lit)
      return;
    if (lit != AUTOMATIC)
      SetMeshVisible(Lamp(lit), false, 0);
    SetMeshVisible(Lamp(state), true, 0);
    lit = state;
    SetSignalState(state, reason);
  }

  thread void Watch(float interval)
  {
    while (true)
    {
      Show(Survey());
      Sleep(interval);
    }
  }

  public void Init(Asset asset)
  {
    inherited(asset);
    Show(RED);
    Watch(asset.GetConfigSoup().GetNamedSoup("extensions").GetNamedTagAsFloat("interval-900100", 1));
  }
};
