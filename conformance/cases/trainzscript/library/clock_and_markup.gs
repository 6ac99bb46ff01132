class Markup isclass GameObject
{
  thread void main(void)
  {
    Sleep(6 * 3600);
    Interface.Print(World.GetGameTime() + " " + World.GetTrainzVersion()); // expect: 0.25 5
    Interface.Print(HTMLWindow.MakeLink("live://a\"b", "<b>go</b>", "x & y"));
    // expect: <a href="live://a&quot;b" tooltip="x &amp; y"><b>go</b></a>
    Interface.Print(HTMLWindow.CheckBox("c", true) + HTMLWindow.MakeImage("i.png", false, 8, 9));
    // expect: <a href="c">[x]</a><img src="i.png" width=8 height=9>
    Interface.Print(World.GetSignalList().size() + " " + !World.FindAsset(null)); // expect: 0 true
  }
};
