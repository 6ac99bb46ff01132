// Objects, their ids, and messages.

class GSObject
{
  public string GetGSClassName() { return $Objects.ClassName(me); }
};

game class GameObject isclass GSObject
{
  $unknown PostObsoleteMessage;

  public object extension;

  // 0 until first needed.
  int $id;
  // Those with a handler for its messages, who must live as long as it does.
  $Listener $listeners;

  int $Id()
  {
    if (!$id)
      $id = $Objects.NextId();
    return $id;
  }

  public int GetId()
  {
    $Objects.Register(me, $Id());
    return $id;
  }

  public string GetName() { return $Objects.Name($id); }
  public string GetDebugName() { return $Objects.DebugName(me, $Id()); }

  public GameObjectID GetGameObjectID()
  {
    GameObjectID id = $Ids.Of($Id());
    id.$object = me;
    return id;
  }

  public native void Sleep(float seconds);
  public native void Exception(string reason);

  public void PostMessage(GameObject dst, string major, string minor, float seconds)
  {
    $Messages.Post(me, $Id(), dst, $Ids.OrZero(dst), major, minor, null, seconds);
  }

  public void PostMessage(GameObject dst, string major, string minor, GSObject paramSoup, float seconds)
  {
    $Messages.Post(me, $Id(), dst, $Ids.OrZero(dst), major, minor, paramSoup, seconds);
  }

  public void SendMessage(GameObject dst, string major, string minor)
  {
    $Messages.RunHandlers($Messages.Send(me, $Id(), dst, $Ids.OrZero(dst), major, minor, null));
  }

  public void SendMessage(GameObject dst, string major, string minor, GSObject paramSoup)
  {
    $Messages.RunHandlers($Messages.Send(me, $Id(), dst, $Ids.OrZero(dst), major, minor, paramSoup));
  }

  public void ClearMessages(string major, string minor) { $Messages.Clear($Id(), major, minor); }

  public void AddHandler(GameObject target, string major, string minor, string name)
  {
    int id = $Id(), targetId = $Ids.OrZero(target), handler = $Compiler.FindHandler(me, name);
    if ($Compiler.MayBroadcast(major))
      $Messages.AddHandler(me, id, targetId, major, minor, name, handler);
    else if ($Messages.TieHandler(me, id, targetId, major, minor, name, handler, target) and target and target != me)
    {
      $Listener listener = new $Listener();
      listener.$object = me;
      listener.$next = target.$listeners;
      target.$listeners = listener;
    }
  }

  public void Sniff(GameObject target, string major, string minor, bool state)
  {
    $Messages.Sniff(me, $Id(), $Ids.OrZero(target), major, minor, state);
  }

  public void Sniff(GameObjectID target, string major, string minor, bool state)
  {
    if (target)
      $Messages.Sniff(me, $Id(), target.$id, major, minor, state);
  }
};

final class $Listener
{
  object $object;
  $Listener $next;
};

game class Scenario isclass GameObject { };

final class Message
{
  public string major;
  public string minor;
  public object src;
  public object dst;
  public object paramSoup;
};

final game class GameObjectID isclass GSObject
{
  int $id;
  // Null if it was read from text or a soup.
  object $object;

  // For storing where it can outlive this instance.
  int $Stored()
  {
    if ($object)
      $Objects.Register($object, $id);
    return $id;
  }

  object $Object()
  {
    if ($object)
      return $object;
    return $Objects.Find($id);
  }

  public bool DoesMatch(GameObjectID other) { return other and other.$id == $id; }

  public bool DoesMatch(GSObject other)
  {
    GameObject candidate = cast<GameObject>other;
    return candidate and candidate.$id == $id;
  }

  public string SerialiseToString() { return "id:" + $Stored(); }
  public string GetDebugString() { return $Objects.DebugName($Object(), $id); }
};

static class $Ids
{
  GameObjectID Of(int id)
  {
    if (id <= 0)
      return null;
    GameObjectID made = new GameObjectID();
    made.$id = id;
    return made;
  }

  GameObjectID Parse(string text)
  {
    if (text + "" == "" or text[, 3] != "id:")
      return null;
    return $Ids.Of(Str.ToInt(text[3,]));
  }

  int OrZero(GameObject instance)
  {
    if (!instance)
      return 0;
    return instance.$Id();
  }
};

final static class Router
{
  $unknown GetForeignGameObject, Info;

  public define int MESSAGE_BROADCAST = 0;

  public GameObject GetGameObject(int id) { return $Objects.Find(id); }
  public GameObject GetGameObject(string name) { return $Railway.Named(name); }

  public GameObject GetGameObject(GameObjectID id)
  {
    if (!id)
      return null;
    return id.$Object();
  }

  public GameObjectID SerialiseGameObjectIDFromString(string text) { return $Ids.Parse(text); }
  public bool DoesGameObjectStillExist(GameObject instance) { return instance != null; }
  public GameObject GetCurrentThreadGameObject() { return $Threads.Owner(); }

  public void PostMessage(int srcId, int dstId, string major, string minor, float seconds)
  {
    object dst = $Objects.Find(dstId);
    if (dst or dstId == MESSAGE_BROADCAST)
      $Messages.Post($Objects.Find(srcId), srcId, dst, dstId, major, minor, null, seconds);
  }

  public void LegacyBroadcastMessage(GameObject src, string major, string minor, float seconds, bool isQuiet)
  {
    $Messages.Post(src, $Ids.OrZero(src), null, 0, major, minor, null, seconds);
  }
};
