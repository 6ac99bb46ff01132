// Reads whatever config.txt it is given.
class Reader isclass TrainzGameObject
{
  thread void main(void)
  {
    Asset asset = GetAsset();
    Interface.Print(asset.GetLocalisedName() + asset.GetConfigSoup().AsString());
    Interface.Print(asset.GetStringTable().GetString2("greeting", "H1", 4));
    Interface.Print("" + !asset.LookupKUIDTable("corona") + !asset.GetKUID());
  }
};
