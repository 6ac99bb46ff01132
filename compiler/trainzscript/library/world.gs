// The static classes through which a script reaches its host.

class ScriptLogBase
{
  public native void Log(string text);
  public native void LogCallStack(string text);
};

final static class ScriptLog isclass ScriptLogBase { };

final static class Interface isclass GameObject, ScriptLogBase
{
  $unknown AddFloatingDriverMessage, AdjustScore, AreProductOverlaysVisible,
    ButtonBar_Element_Close, ButtonBar_Element_Find, ButtonBar_Element_Help,
    ButtonBar_Element_MetricImp, ButtonBar_Element_Pause, ButtonBar_Element_Performance,
    ButtonBar_Element_Save, Colour_Black, Colour_Blue, Colour_Cyan, Colour_Green, Colour_Red,
    Colour_White, Colour_Yellow, FormFactor_Desktop, FormFactor_Phone, FormFactor_Tablet,
    GetApproximateDisplayPPI, GetClickTrackSearch, GetDecoupleMode, GetDeviceFormFactor,
    GetDisplayHeight, GetDisplayWidth, GetDriverOrderBarVisible, GetElementProperty,
    GetInterfaceVisible, GetMapView, GetMenuBarHeight, GetMessageWindowVisible, GetMetricMode,
    GetOnScreenHelp, GetOnScreenVehicleHelp, GetProductOverlayDisplayMode, GetScore, GetTimeStamp,
    GetWaybillWindowVisible, HasUnseenMessages, HighlightButtonBarElement, IsCommodityPickerVisible,
    Load, LogResult, ResetResults, Save, SetAchievementAwarded, SetAchievementProgress,
    SetAchievementVariable, SetCutSceneMode, SetDecoupleMode, SetDriverOrderBarVisible,
    SetElementProperty, SetHelperIconScale, SetMapView, SetMessageWindowVisible, SetMetricMode,
    SetProductOverlayDisplayMode, SetProductOverlaysVisible, SetResults, SetScore, SetSubtitleText,
    SetTooltip, SetWaybillWindowVisible, ShowCommodityPicker, ShowDriverButtonMenu,
    ShowDriverInstructionsPopup, ShowGameOptionsPanel, ShowHelpPopup, ShowMessageBox,
    ShowOnScreenHelp, ShowOnScreenVehicleHelp, ShowPALoginDetails, ShowSurveyorUI,
    ShowVehicleProductFilters, m_commodityPicker, m_waybillManager, results, score;

  public native void Print(string text);
  public void WarnObsolete(string text) { Interface.Log(text); }
};

$open game class TrainzScriptBase isclass GameObject, ScriptLogBase
{
  public native float GetSeconds();
  public float GetTrainzVersion() { return 5.0; }
  public Asset FindAsset(KUID kuid) { return $Assets.Find(kuid); }
  public Library GetLibrary(KUID kuid) { return $Assets.LibraryOf(kuid); }
};

final static class TrainzScript isclass TrainzScriptBase { };

final static class World isclass TrainzScriptBase
{
  public define int SURVEYOR_MODULE = 1;
  public define int DRIVER_MODULE = 2;

  public int GetCurrentModule() { return DRIVER_MODULE; }
  public native float GetGameTime();

  public Signal[] GetSignalList() { return $Railway.signals[,]; }
  public Junction[] GetJunctionList() { return $Railway.junctions[,]; }
  public Trigger[] GetTriggerList() { return $Railway.triggers[,]; }
  public Train[] GetTrainList() { return $Railway.trains[,]; }
};

game class ConstructorsBase isclass GameObject
{
  $unknown GetTrainzAsset, NewDriverCommand, NewDriverCommands, NewImage, NewKUIDList,
    NewProductFilter, NewTrackPathDisplay;

  public Soup NewSoup() { return $Soups.View($Soups.New(), true); }
  public StringTable GetTrainzStrings() { return new StringTable(); }
  public Browser NewBrowser() { return new Browser(); }
  public Menu NewMenu() { return new Menu(); }
};

final static class Constructors isclass ConstructorsBase { };
