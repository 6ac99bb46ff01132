-- Twenty kinds of locomotive component behind the same call and field sites.
local PARTS = 600
local TICKS = 6000

local seed = 61
local function random(bound)
  seed = seed * 1997 % 1048573
  return seed % bound
end

local Component = {}
Component.__index = Component

function Component:fit(life)
  self.life = life
  self.wear = 0
end

function Component:service() self.wear = 0 end

local function subclass()
  local class = setmetatable({}, Component)
  class.__index = class
  return class
end

local Headlight = subclass()
function Headlight.new() return setmetatable({ lumens = 3 }, Headlight) end
function Headlight:draw(speed) return self.lumens * (speed % 2) end

local Bell = subclass()
function Bell.new() return setmetatable({ swing = 5, isOn = true }, Bell) end
function Bell:draw(speed) return (self.swing + speed) % 4 end

local Whistle = subclass()
function Whistle.new() return setmetatable({ pitch = 7, isOn = true, mount = 2 }, Whistle) end
function Whistle:draw(speed) return self.pitch + speed % 3 end

local Compressor = subclass()
function Compressor.new() return setmetatable({ pressure = 90 }, Compressor) end
function Compressor:draw(speed) return (self.pressure - speed) % 9 end
function Compressor:service() self.wear = self.wear % 8 end

local Dynamo = subclass()
function Dynamo.new() return setmetatable({ volts = 32, isOn = true }, Dynamo) end
function Dynamo:draw(speed) return self.volts * speed % 11 end

local Injector = subclass()
function Injector.new() return setmetatable({ flow = 4, isOn = true, mount = 2 }, Injector) end
function Injector:draw(speed) return self.flow + speed end

local Sander = subclass()
function Sander.new() return setmetatable({ sand = 60 }, Sander) end
function Sander:draw(speed) return self.sand % (speed + 1) end

local Stoker = subclass()
function Stoker.new() return setmetatable({ feed = 6, isOn = true }, Stoker) end
function Stoker:draw(speed) return self.feed * speed % 13 end
function Stoker:service() self.wear = self.wear % 8 end

local Blower = subclass()
function Blower.new() return setmetatable({ draft = 2, isOn = true, mount = 2 }, Blower) end
function Blower:draw() return self.draft * 3 end

local Coupler = subclass()
function Coupler.new() return setmetatable({ slack = 1 }, Coupler) end
function Coupler:draw(speed) return self.slack + speed % 5 end

local Handbrake = subclass()
function Handbrake.new() return setmetatable({ turns = 8, isOn = true }, Handbrake) end
function Handbrake:draw() return self.turns * self.wear % 7 end

local Firebox = subclass()
function Firebox.new() return setmetatable({ heat = 400, isOn = true, mount = 2 }, Firebox) end
function Firebox:draw(speed) return (self.heat + speed) % 17 end
function Firebox:service() self.wear = self.wear % 8 end

local Cylinder = subclass()
function Cylinder.new() return setmetatable({ bore = 22 }, Cylinder) end
function Cylinder:draw(speed) return self.bore * speed % 19 end

local Smokestack = subclass()
function Smokestack.new() return setmetatable({ soot = 9, isOn = true }, Smokestack) end
function Smokestack:draw() return (self.soot + self.wear) % 6 end

local Gauge = subclass()
function Gauge.new() return setmetatable({ needle = 12, isOn = true, mount = 2 }, Gauge) end
function Gauge:draw(speed) return (self.needle + speed) % 2 end

local Marker = subclass()
function Marker.new() return setmetatable({ lamps = 2 }, Marker) end
function Marker:draw() return self.lamps end
function Marker:service() self.wear = self.wear % 8 end

local Heater = subclass()
function Heater.new() return setmetatable({ steam = 15, isOn = true }, Heater) end
function Heater:draw() return self.steam + self.wear % 3 end

local Bearing = subclass()
function Bearing.new() return setmetatable({ grease = 30, isOn = true, mount = 2 }, Bearing) end
function Bearing:draw(speed) return (self.grease + speed * 2) % 23 end

local Radio = subclass()
function Radio.new() return setmetatable({ channel = 14 }, Radio) end
function Radio:draw() return self.channel % 5 + 1 end

local Wiper = subclass()
function Wiper.new() return setmetatable({ sweep = 11, isOn = true }, Wiper) end
function Wiper:draw(speed) return self.sweep * (speed % 4) end
function Wiper:service() self.wear = self.wear % 8 end

local KINDS = {
  Headlight, Bell, Whistle, Compressor, Dynamo, Injector, Sander, Stoker, Blower, Coupler,
  Handbrake, Firebox, Cylinder, Smokestack, Gauge, Marker, Heater, Bearing, Radio, Wiper,
}

local function main()
  local parts = {}
  for i = 1, PARTS do
    parts[i] = KINDS[random(#KINDS) + 1].new()
    parts[i]:fit(200 + random(800))
  end
  local energy, services = 0, 0
  for _ = 1, TICKS do
    local speed = random(60)
    for i = 1, #parts do
      local part = parts[i]
      local drawn = part:draw(speed)
      energy = energy + drawn
      part.wear = part.wear + drawn
      if part.wear > part.life then
        part:service()
        services = services + 1
      end
    end
  end
  print(("energy %d services %d"):format(energy, services))
end

main()
