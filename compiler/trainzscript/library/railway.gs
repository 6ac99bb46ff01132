// The objects of a layout. Each has a place: a number from 1, by which natives know it. An object
// that a script makes with 'new' has the place 0, and is on no track.

$open game class MeshObject isclass PropertyObject, TrainzGameObject
{
  public void Init(Asset asset)
  {
    inherited(asset);
    Init();
  }

  public void Init() { }

  public MeshObject SetFXAttachment(string effect, Asset asset)
  {
    $SetFXAttachment(effect, asset);
    return new MeshObject();
  }

  public MeshObject GetFXAttachment(string effect) { return new MeshObject(); }
  public bool HasMesh(string mesh) { return false; }

  $recorded void $SetFXAttachment(string effect, Asset asset);
  public $recorded void SetFXTextureReplacement(string effect, Asset textures, int index);
  public $recorded void SetFXCoronaTexture(string effect, Asset texture);
  public $recorded void SetFXNameText(string effect, string text);
  public $recorded void SetFXAnimationState(string effect, bool state);
  public $recorded void SetMeshVisible(string mesh, bool visible, float seconds);
  public $recorded void SetMeshAnimationState(string mesh, bool state);
  public $recorded void SetMeshAnimationFrame(string mesh, float frame);
  public $recorded void SetMeshAnimationFrame(string mesh, float frame, float seconds);
  public $recorded void SetMeshTranslation(string mesh, float x, float y, float z);
  public $recorded void SetMeshOrientation(string mesh, float x, float y, float z);
  public $recorded void StartMeshAnimationLoop(string mesh);
  public $recorded void StopMeshAnimation(string mesh);
};

$open game class MapObject isclass MeshObject
{
  int $place;

  public string GetLocalisedName() { return $Objects.Name($Id()); }
};

$open game class Trackside isclass MapObject
{
  float $speedLimit = -1;
  // The extended state that a script last set, and the state that the layout then showed.
  int $state;
  int $shown;

  public GSTrackSearch BeginTrackSearch(bool forward) { return $Railway.Search($Track.SearchAlong($place, forward)); }
  public float GetSpeedLimit() { return $speedLimit; }

  public void SetSpeedLimit(float limit)
  {
    $speedLimit = limit;
    $SetSpeedLimit(limit);
  }

  $recorded void $SetSpeedLimit(float limit);

  public int GetSignalState() { return $Signals.Basic(GetSignalStateEx()); }

  public int GetSignalStateEx()
  {
    if (!$place or $Track.Aspect($place) == $shown)
      return $state;
    return $Signals.Extended($Track.Aspect($place));
  }
};

$open game class Signal isclass Trackside
{
  public define int AUTOMATIC = -1, RED = 0, YELLOW = 1, GREEN = 2;
  public define int EX_STOP = 0, EX_STOP_THEN_CONTINUE = 1;
  public define int EX_CAUTION_LEFT = 2, EX_CAUTION_RIGHT = 3, EX_CAUTION = 4;
  public define int EX_PROCEED_LEFT = 5, EX_PROCEED_RIGHT = 6;
  public define int EX_ADVANCE_CAUTION = 7, EX_PROCEED = 8, EX_SLOW = 9, EX_MEDIUM = 10;
  public define int EX_ADVANCE_CAUTION_LEFT = 11, EX_ADVANCE_CAUTION_RIGHT = 12;

  public void SetSignalState(int state, string reason) { $Show($Signals.Extended(state)); }
  public void SetSignalStateEx(int state, string reason) { $Show(state); }
  public bool SetSignalState(SecurityToken token, int state, string reason) { return $Show($Signals.Extended(state)); }
  public bool SetSignalStateEx(SecurityToken token, int state, string reason) { return $Show(state); }

  // Whether a script has set a state, or AUTOMATIC.
  bool $hasMode;

  bool $Show(int state)
  {
    $hasMode = true;
    $Track.Automate($place, state == AUTOMATIC);
    if (state == AUTOMATIC)
    {
      $shown = AUTOMATIC;
      return true;
    }
    bool isNew = state != GetSignalStateEx();
    $state = state;
    // The layout itself announces a change of aspect.
    if ($place and $Track.Show($place, $Signals.Basic(state)))
      isNew = false;
    if ($place)
      $shown = $Track.Aspect($place);
    if (isNew)
      PostMessage(me, "Signal", "State Changed", 0);
    return true;
  }
};

static class $Signals
{
  int Basic(int extended)
  {
    if (extended <= Signal.EX_STOP_THEN_CONTINUE)
      return Signal.RED;
    if (extended == Signal.EX_PROCEED or extended == Signal.EX_PROCEED_LEFT or extended == Signal.EX_PROCEED_RIGHT)
      return Signal.GREEN;
    return Signal.YELLOW;
  }

  int Extended(int basic)
  {
    switch (basic)
    {
      case Signal.AUTOMATIC: return Signal.AUTOMATIC;
      case Signal.YELLOW: return Signal.EX_CAUTION;
      case Signal.GREEN: return Signal.EX_PROCEED;
      default: return Signal.EX_STOP;
    }
  }
};

$open game class JunctionBase
{
  public define int DIRECTION_BACKWARD = -1, DIRECTION_LEFT = 0, DIRECTION_FORWARD = 1, DIRECTION_RIGHT = 2, DIRECTION_NONE = 3;

  // For a junction that is on no track.
  int $direction;

  int $Place()
  {
    MapObject self = cast<MapObject>me;
    if (!self)
      return 0;
    return self.$place;
  }

  public MapObject GetMapObject() { return cast<MapObject>me; }
  public GSTrackSearch BeginTrackSearch(int direction) { return $Railway.Search($Track.SearchFromJunction($Place(), direction)); }
  public bool SetDirection(int direction) { return $Throw(direction); }
  public bool SetDirection(SecurityToken token, int direction) { return $Throw(direction); }
  public $recorded void AllowManualControl(bool allow);

  public int GetDirection()
  {
    if ($Place())
      return $Track.Direction($Place());
    return $direction;
  }

  bool $Throw(int direction)
  {
    if ($Place())
      return $Track.Throw($Place(), direction);
    if (direction < DIRECTION_LEFT or direction > DIRECTION_RIGHT)
      return false;
    GameObject self = cast<GameObject>me;
    if (self and direction != $direction)
      self.PostMessage(self, "Junction", "Toggled", 0);
    $direction = direction;
    return true;
  }
};

game class Junction isclass Trackside, JunctionBase { };
game class Trigger isclass Trackside { };
game class TrackMark isclass Trackside { };

$open game class GSTrackSearch
{
  int[] $cursor;
  object $found;

  public bool SearchNextObject()
  {
    $found = $Railway.objects[$Track.Next($cursor)];
    return $found != null;
  }

  public MapObject SearchNext()
  {
    SearchNextObject();
    return $found;
  }

  public object GetObject() { return $found; }
  public MapObject GetMapObject() { return $found; }
  public float GetDistance() { return $Track.Distance($cursor); }
  public bool GetFacingRelativeToSearchDirection() { return $Track.IsFacing($cursor); }
};

$open game class Vehicle isclass Trackside
{
  Train $train;

  public Train GetMyTrain() { return $train; }
  public float GetVelocity() { return $Track.Velocity($place); }
  public float GetLength() { return $Track.Length($place); }
  public bool GetDirectionRelativeToTrain() { return $Track.FacesForward($place); }
};

game class Locomotive isclass Vehicle { };

$open game class Train isclass GameObject
{
  public define int CONTROL_MANUAL = 1, CONTROL_AUTOPILOT = 2, CONTROL_AUTOMANUAL = 3, CONTROL_SCRIPT = 4;

  int $place;
  Vehicle[] $vehicles = new Vehicle[0];

  public Vehicle[] GetVehicles() { return $vehicles[,]; }
  public float GetTrainVelocity() { return $Track.Velocity($place); }
  public float GetVelocity() { return $Track.Velocity($place); }
  public bool IsStopped() { return $Track.Velocity($place) == 0; }
  public int GetTrainPriorityNumber() { return 2; }
  public string GetTrainDisplayName() { return $Objects.Name($Id()); }
  public void SetDCCThrottle(float throttle) { $Track.Drive($place, throttle); }
  public $recorded void SetAutopilotMode(int mode);

  public Locomotive GetFrontmostLocomotive()
  {
    if ($vehicles.size() == 0)
      return null;
    return cast<Locomotive>$vehicles[0];
  }
};

static class $Railway
{
  define int SIGNAL = 1, JUNCTION = 2, TRIGGER = 3, TRAIN = 4, LOCOMOTIVE = 5, WAGONS = 6;

  // By place.
  GameObject[] objects = new GameObject[1];
  Signal[] signals = new Signal[0];
  Junction[] junctions = new Junction[0];
  Trigger[] triggers = new Trigger[0];
  Train[] trains = new Train[0];

  // Every object exists before any script starts, since scripts look for their neighbours.
  void Open()
  {
    int place, count = $Track.Open();
    for (place = 1; place <= count; place++)
      Add(place, Make(place));
  }

  void StartScripts()
  {
    int place;
    $Threads.ForbidBlocking();
    for (place = 1; place < objects.size(); place++)
      Start(cast<MeshObject>objects[place], place);
    $Threads.AllowBlocking();
  }

  GameObject Make(int place)
  {
    if ($Track.ClassName(place) != "")
      return $Compiler.NewScripted($Track.ClassName(place));
    switch ($Track.Kind(place))
    {
      case SIGNAL: return new Signal();
      case JUNCTION: return new Junction();
      case TRIGGER: return new Trigger();
      case TRAIN: return new Train();
      case LOCOMOTIVE: return new Locomotive();
      case WAGONS: return new Vehicle();
      default: return new Trackside();
    }
  }

  // A train comes before its vehicles.
  void Add(int place, GameObject made)
  {
    GameObject fitting = cast<Trackside>made;
    switch ($Track.Kind(place))
    {
      case SIGNAL: fitting = signals[signals.size()] = cast<Signal>made; break;
      case JUNCTION: fitting = junctions[junctions.size()] = cast<Junction>made; break;
      case TRIGGER: fitting = triggers[triggers.size()] = cast<Trigger>made; break;
      case TRAIN: fitting = trains[trains.size()] = cast<Train>made; break;
      case LOCOMOTIVE: fitting = Couple(cast<Locomotive>made); break;
      case WAGONS: fitting = Couple(cast<Vehicle>made); break;
    }
    if (!fitting)
      $Track.RefuseClass(place, made != null);
    if (made.isclass(Train))
      (cast<Train>made).$place = place;
    else
      (cast<MapObject>made).$place = place;
    objects[place] = made;
    $Track.Bind(place, made, made.$Id());
  }

  Vehicle Couple(Vehicle vehicle)
  {
    Train train = trains[trains.size() - 1];
    if (vehicle)
      vehicle.$train = train;
    return train.$vehicles[train.$vehicles.size()] = vehicle;
  }

  void Start(MeshObject scripted, int place)
  {
    if (!scripted or $Track.ClassName(place) == "")
      return;
    scripted.Init($Assets.Numbered($Compiler.AssetOfScripted($Track.ClassName(place))));
    Soup properties = $Soups.View($Track.Properties(place), true);
    if (properties.CountTags() > 0)
      scripted.SetProperties(properties);
    Signal signal = cast<Signal>scripted;
    if (signal and !signal.$hasMode)
      signal.$Show(Signal.AUTOMATIC);
  }

  GameObject Named(string name) { return objects[$Track.Find(name)]; }

  GSTrackSearch Search(int[] cursor)
  {
    GSTrackSearch search = new GSTrackSearch();
    search.$cursor = cursor;
    return search;
  }
};

static class $Track
{
  // Gives the number of places.
  native int Open();
  native int Kind(int place);
  native string ClassName(int place);
  native object Properties(int place);
  native void RefuseClass(int place, bool exists);
  native void Bind(int place, object instance, int id);
  native int Find(string name);

  // In terms of Signal's RED, YELLOW and GREEN. Show gives whether the aspect changed.
  native int Aspect(int place);
  native bool Show(int place, int state);
  native void Automate(int place, bool isAutomatic);
  native int Direction(int place);
  native bool Throw(int place, int direction);
  native float Velocity(int place);
  native float Length(int place);
  native bool FacesForward(int place);
  native void Drive(int place, float throttle);

  // Only natives look inside a cursor. Next gives a place, or 0 at the end.
  native int[] SearchAlong(int place, bool forward);
  native int[] SearchFromJunction(int place, int direction);
  native int Next(int[] cursor);
  native float Distance(int[] cursor);
  native bool IsFacing(int[] cursor);
};
