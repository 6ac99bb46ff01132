// args: --layout station.toml --trace
class Box isclass GameObject
{
  thread void main(void)
  {
    Signal home = cast<Signal>Router.GetGameObject("Home");
    home.SetSignalStateEx(Signal.EX_ADVANCE_CAUTION, "");
    // expect: @0 accessory "Home" YELLOW
    Interface.Print(home.GetSignalState() + " " + home.GetSignalStateEx()); // expect: 1 7
    Sleep(1);
    // expect: @1 message "Home" "Home" "Signal" "State Changed"
    home.SetSignalState(Signal.YELLOW, "the lamp stays, and the state changes");
    home.SetSignalState(Signal.YELLOW, "nothing changes");
    Sleep(1);
    // expect: @1001 message "Home" "Home" "Signal" "State Changed"

    Junction points = World.GetJunctionList()[0];
    Interface.Print(points.GetDirection() + " " + points.SetDirection(Junction.DIRECTION_FORWARD)); // expect: 0 false
    points.SetDirection(Junction.DIRECTION_RIGHT);
    // expect: @2000 accessory "Points" DIVERGING
    Interface.Print(points.GetDirection()); // expect: 2
    // expect: @2001 message "Points" "Points" "Junction" "Toggled"
  }
};
