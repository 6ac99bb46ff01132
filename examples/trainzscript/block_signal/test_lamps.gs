// args: --trace --until 1s
include "block_signal.gs"

// A signal that is on no track has nothing ahead of it, as at the end of a line.
class LampTest isclass TrainzGameObject
{
  thread void main(void) { new BlockSignal().Init(GetAsset()); }
};
// expect: @0 call "BlockSignal#2" SetMeshVisible("red", true, 0)
// expect: @0 call "BlockSignal#2" SetMeshVisible("red", false, 0)
// expect: @0 call "BlockSignal#2" SetMeshVisible("yellow", true, 0)
// expect: @1 message "BlockSignal#2" "BlockSignal#2" "Signal" "State Changed"
