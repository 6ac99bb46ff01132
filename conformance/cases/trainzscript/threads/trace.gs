// args: --trace
class Lamp isclass MeshObject { };

class Traced isclass GameObject
{
  thread void main(void)
  {
    AddHandler(me, "Cab", "", "");
    Lamp lamp = new Lamp();
    SendMessage(lamp, "Cab", "say \"go\"\n");
    // expect: @0 message "Traced#1" "Lamp#2" "Cab" "say \"go\"\n"
    PostMessage(null, "All", "Stop", 0.25);
    lamp.SetFXAttachment("head", null).SetMeshAnimationFrame("arm", 30, 0.5);
    // expect: @0 call "Lamp#2" SetFXAttachment("head", null)
    // expect: @0 call "MeshObject#3" SetMeshAnimationFrame("arm", 30, 0.5)
    Interface.Print(Constructors.NewBrowser().GetElementProperty("box", "text").size());
    // expect: @0 call "Browser#4" GetElementProperty("box", "text")
    // expect: 0
    // expect: @250 message "Traced#1" null "All" "Stop"
  }
};
