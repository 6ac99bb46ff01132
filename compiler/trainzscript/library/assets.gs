// Assets, and the classes whose instances belong to one.

final class KUID isclass GSObject
{
  // Natives number each distinct KUID from 1.
  int $number;

  public string GetLogString() { return $Kuids.Text($number); }
  public string GetHTMLString() { return $Kuids.Text($number); }
  public string GetBaseString() { return $Kuids.Text($Kuids.Base($number)); }
  public KUID GetBaseKUID() { return $Kuids.Numbered($Kuids.Base($number)); }

  public string GetName()
  {
    Asset asset = $Assets.Find(me);
    if (!asset)
      return "";
    return asset.GetLocalisedName();
  }
};

static class $Kuids
{
  // One instance for each number, so that '==' compares KUIDs.
  KUID[] known = new KUID[1];

  KUID Numbered(int number)
  {
    while (known.size() <= number)
    {
      KUID made = new KUID();
      made.$number = known.size();
      known[known.size()] = made;
    }
    return known[number];
  }

  native string Text(int number);
  native int Base(int number);
};

final game class Asset isclass GSObject
{
  $unknown CacheConfigSoup, GetCategoryClass, GetCategoryEra, GetCategoryRegion, GetCreatorName,
    GetDateInstalled, GetDependencyList, GetHasIncompletePrerequisites,
    GetHumanReadableCategoryRegion, GetInfoURL, GetIsFaulty, GetIsFavorite,
    GetIsMissingDependencies, GetLocalisedDescription, GetLocalisedPaywarePrice, GetName, GetParent,
    GetSessionRuleData, HasMatchingAssetGroupsWithinParentGroup, IsAuthorised, IsBuiltIn,
    IsCreatedByAuran, IsCreatedByLocalUser, IsLocal, IsLocallyModified, IsMemberOfAssetGroup,
    IsNewlyInstalled, IsOnTheDownloadStation, IsPayware, LoadImage, SetIsFavorite,
    SupportsTrainzBuildVersion;

  int $number;
  KUID $kuid;
  Soup $config;
  StringTable $strings;
  object $library;

  public KUID GetKUID() { return $kuid; }
  public string GetLocalisedName() { return $config.GetNamedTag("username"); }
  public Soup GetConfigSoup() { return $config.GetLockedReference(); }
  public Soup GetConfigSoupCached() { return GetConfigSoup(); }
  public StringTable GetStringTable() { return $strings; }
  public StringTable GetStringTableCached() { return $strings; }
  public KUID LookupKUIDTable(string name) { return $config.GetNamedSoup("kuid-table").GetNamedTagAsKUID(name); }
  public Asset FindAsset(string name) { return $Assets.FindOrStandIn(LookupKUIDTable(name)); }
};

static class $Assets
{
  // The program's assets by number, the entry's first; and by the number of a KUID, those that
  // a kuid-table names but that are not at hand.
  Asset[] found = new Asset[$Assets.Count()];
  Asset[] standIns = new Asset[0];

  Asset Numbered(int number)
  {
    if (!found[number])
    {
      found[number] = $Assets.Make($Assets.Config(number));
      found[number].$number = number;
    }
    return found[number];
  }

  Asset Find(KUID kuid)
  {
    if (!kuid or $Assets.NumberOf(kuid.$number) < 0)
      return null;
    return Numbered($Assets.NumberOf(kuid.$number));
  }

  Asset FindOrStandIn(KUID kuid)
  {
    Asset asset = Find(kuid);
    if (asset or !kuid)
      return asset;
    int number = kuid.$number;
    while (standIns.size() <= number)
      standIns[standIns.size()] = null;
    if (!standIns[number])
    {
      standIns[number] = $Assets.Make($Soups.New());
      standIns[number].$kuid = kuid;
    }
    return standIns[number];
  }

  Asset Make(object config)
  {
    Asset asset = new Asset();
    asset.$config = $Soups.View(config, false);
    asset.$kuid = asset.$config.GetNamedTagAsKUID("kuid");
    asset.$strings = new StringTable();
    asset.$strings.$entries = asset.$config.GetNamedSoup("string-table");
    return asset;
  }

  Library LibraryOf(KUID kuid)
  {
    Asset asset = Find(kuid);
    if (!asset)
      return null;
    if (!asset.$library)
    {
      Library library = $Compiler.NewLibrary(asset.$number);
      asset.$library = library;
      $Threads.ForbidBlocking();
      if (library)
        library.Init(asset);
      $Threads.AllowBlocking();
    }
    return asset.$library;
  }

  native int Count();
  native object Config(int number);
  // Ignores the version, and gives -1 for an asset that the program does not hold.
  native int NumberOf(int kuid);
  native string Substitute(string text, string[] params);
};

final game class StringTable isclass GSObject
{
  $unknown GetLanguage;

  Soup $entries;
  string[] $params = new string[0];

  public void ClearParams() { $params[,] = null; }

  public void SetParam(int index, string text)
  {
    if (index < 0 or index > 9)
      $Core.Refuse("a string table has the parameters 0 to 9, not " + index);
    while ($params.size() <= index)
      $params[$params.size()] = null;
    $params[index] = "" + text;
  }

  public string GetString(string key)
  {
    if (!$entries or key == "")
      return "";
    return $Assets.Substitute($entries.GetNamedTag(key), $params);
  }

  StringTable $Cleared() { ClearParams(); return me; }
  StringTable $With(string text) { SetParam($params.size(), text); return me; }

  public string GetString0(string key) { return $Cleared().GetString(key); }
  public string GetString1(string key, string a) { return $Cleared().$With(a).GetString(key); }
  public string GetString2(string key, string a, string b) { return $Cleared().$With(a).$With(b).GetString(key); }
  public string GetString3(string key, string a, string b, string c) { return $Cleared().$With(a).$With(b).$With(c).GetString(key); }
  public string GetString4(string key, string a, string b, string c, string d) { return $Cleared().$With(a).$With(b).$With(c).$With(d).GetString(key); }
  public string GetString5(string key, string a, string b, string c, string d, string e) { return $Cleared().$With(a).$With(b).$With(c).$With(d).$With(e).GetString(key); }
  public string GetString6(string key, string a, string b, string c, string d, string e, string f) { return $Cleared().$With(a).$With(b).$With(c).$With(d).$With(e).$With(f).GetString(key); }
  public string GetString7(string key, string a, string b, string c, string d, string e, string f, string g) { return $Cleared().$With(a).$With(b).$With(c).$With(d).$With(e).$With(f).$With(g).GetString(key); }
  public string GetString8(string key, string a, string b, string c, string d, string e, string f, string g, string h) { return $Cleared().$With(a).$With(b).$With(c).$With(d).$With(e).$With(f).$With(g).$With(h).GetString(key); }
  public string GetString9(string key, string a, string b, string c, string d, string e, string f, string g, string h, string i) { return $Cleared().$With(a).$With(b).$With(c).$With(d).$With(e).$With(f).$With(g).$With(h).$With(i).GetString(key); }
  public string GetString10(string key, string a, string b, string c, string d, string e, string f, string g, string h, string i, string j) { return $Cleared().$With(a).$With(b).$With(c).$With(d).$With(e).$With(f).$With(g).$With(h).$With(i).$With(j).GetString(key); }
};

game class TrainzGameObject isclass GameObject
{
  $unknown IssueSecurityToken, MergeSecurityTokens, ObsoleteGetAsset, Validate, m_trainzAsset;

  Asset $asset;

  public mandatory void Init(Asset asset) { $asset = asset; }
  public Asset GetAsset() { return $asset; }
};

game class PropertyObject
{
  $unknown FilterPropertyElementList, GetPropertyHandler, InternalTouchProperties,
    SetPropertyHandler, SetPropertySelectedElementList, m_propertyObjectHandler;

  public mandatory Soup GetProperties() { return Constructors.NewSoup(); }
  public mandatory void SetProperties(Soup properties) { }
  public string GetDescriptionHTML() { return ""; }
  public string GetPropertyValue(string id) { return ""; }
  public string[] GetPropertyElementList(string id) { return new string[0]; }
  public void PropertyBrowserRefresh(Browser browser) { }
  public string LibraryCall(string function, string[] texts, GSObject[] objects) { return ""; }

  string GetPropertyName(string id) { return ""; }
  string GetPropertyDescription(string id) { return ""; }
  string GetPropertyType(string id) { return ""; }
  void LinkPropertyValue(string id) { }
  void SetPropertyValue(string id, string value) { }
  void SetPropertyValue(string id, int value) { }
  void SetPropertyValue(string id, float value) { }
  void SetPropertyValue(string id, string value, int index) { }
  void SetPropertyValue(string id, GSObject value, string name) { }
};

game class Library isclass TrainzGameObject, PropertyObject
{
  $unknown AddSystemMenuIcon, BlinkSystemMenuIcon, GetOnlineAccess, HideSystemMenuIconMenu,
    LibraryCall, PlaySoundScriptEvent, RemoveSystemMenuIcon, ShowSystemMenuIconMenu,
    StopSoundScriptEvent;

  string LibraryCallNative(string function, string[] texts, GSObject[] objects) { return ""; }
};
