// What the compiler's own code calls. src/library.rs explains the forms that start with '$'.

static class $Compiler
{
  // The method 'void name(Message)' of a listener, as a number for CallHandler; or 0.
  native int FindHandler(object listener, string name);
  native void CallHandler(int handler, object listener, Message message);
  // False only if no part of the program can broadcast a message with this major string.
  native bool MayBroadcast(string major);
  // A new instance of the Library class that an asset names, or null.
  native object NewLibrary(int asset);
  // A new instance of a script's class that a layout can attach, or null; and its asset.
  native object NewScripted(string className);
  native int AssetOfScripted(string className);
};

static class $Start
{
  Asset EntryAsset() { return $Assets.Numbered(0); }

  // Makes the entry's instance the one that GetLibrary gives for its asset.
  Asset Adopt(object instance)
  {
    Asset asset = $Assets.Numbered(0);
    asset.$library = instance;
    return asset;
  }

  void OpenRailway() { $Railway.Open(); }
  void StartRailway() { $Railway.StartScripts(); }
};

static class $Core
{
  // Raises ER_NativeCallError.
  native void Refuse(string reason);
  native void Append(string text, string more);
};

static class $Threads
{
  // Only a game object can be sent messages.
  int IdOf(object owner) { return $Ids.OrZero(owner); }

  native object Owner();
  native void ForbidBlocking();
  native void AllowBlocking();
};

static class $Messages
{
  // A new copy of the message that the running thread was given.
  Message Current()
  {
    Message message = new Message();
    $Messages.Fill(message);
    return message;
  }

  // Finishes a delivery that Send has begun.
  void RunHandlers(int handler)
  {
    while (handler)
    {
      Message message = new Message();
      $Compiler.CallHandler(handler, $Messages.FillForHandler(message), message);
      handler = $Messages.NextHandler();
    }
  }

  // Likewise, for one that the clock has begun.
  void Deliver() { $Messages.RunHandlers($Messages.NextHandler()); }

  // The id 0 stands for null. Send gives the first handler to run, or 0.
  native int Send(object src, int srcId, object dst, int dstId, string major, string minor, object params);
  native void Post(object src, int srcId, object dst, int dstId, string major, string minor, object params, float seconds);
  native void Clear(int dstId, string major, string minor);
  native void AddHandler(object listener, int listenerId, int targetId, string major, string minor, string name, int handler);
  // Likewise, but keeps neither object alive. Gives whether the handler is new.
  native bool TieHandler(object listener, int listenerId, int targetId, string major, string minor, string name, int handler, object target);
  native void Sniff(object listener, int listenerId, int targetId, string major, string minor, bool state);
  native int NextHandler();
  // Gives the listener.
  native object FillForHandler(object message);
  native void Fill(object message);
};

static class $Objects
{
  native int NextId();
  native string ClassName(object instance);
  // Lets Find give the object, which keeps it alive for the rest of the run.
  native void Register(object instance, int id);
  native object Find(int id);
  native string Name(int id);
  native string DebugName(object instance, int id);
};

static class $Trace
{
  string Describe(object value)
  {
    if (!value)
      return null;
    if (value.isclass(GameObject))
      return $Objects.DebugName(value, (cast<GameObject>value).$Id());
    if (value.isclass(Asset))
      return $Trace.Describe((cast<Asset>value).GetKUID());
    if (value.isclass(KUID))
      return (cast<KUID>value).GetLogString();
    return $Objects.ClassName(value);
  }
};
