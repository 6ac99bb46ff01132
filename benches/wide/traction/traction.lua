-- Train dynamics through accessors, inheritance, calls to a parent, and the math library.
local TRAINS = 20
local STEPS = 30000

local abs, floor, max, min, sin, sqrt = math.abs, math.floor, math.max, math.min, math.sin, math.sqrt

local function class(parent)
  local new = {}
  for name, member in pairs(parent or {}) do new[name] = member end
  new.__index = new
  return new
end

local Surface = class()
function Surface:adhesion() return self.value / 100 end
local DRY = setmetatable({ value = 30 }, Surface)
local WET = setmetatable({ value = 20 }, Surface)
local ICY = setmetatable({ value = 12 }, Surface)

local Physics = { gravity = 9.81, slips = 0 }
function Physics.grade(position) return sin(position / 800) * 0.012 end

local Vehicle = class()
function Vehicle:tons() return self.tare end
function Vehicle:weight() return self:tons() * Physics.gravity end
function Vehicle:resistance(speed) return self:weight() * (0.002 + speed * speed / 400000) end

local Wagon = class(Vehicle)
function Wagon:tons() return self.tare + self.load end

local Tanker = class(Wagon)
function Tanker:resistance(speed) return Wagon.resistance(self, speed) + sqrt(self.load) / 50 end

local Locomotive = class(Vehicle)
Locomotive.isLocomotive = true
function Locomotive:throttle() return self.notch / 8 end
function Locomotive:setThrottle(value) self.notch = min(max(floor(value * 8), 0), 8) end
function Locomotive:resistance(speed) return Vehicle.resistance(self, speed) * 1.5 + 1 end

function Locomotive:effort(speed, surface)
  local wanted = self.power * self:throttle() / max(speed, 2)
  local grip = self:weight() * surface:adhesion()
  if wanted > grip then Physics.slips = Physics.slips + 1 end
  return min(wanted, grip)
end

local Train = class()

local function newTrain(number)
  local vehicles = { setmetatable({ tare = 110 + number, power = 2200, notch = 0 }, Locomotive) }
  for i = 0, 9 + number % 5 do
    vehicles[#vehicles + 1] = i % 3 == 0 and setmetatable({ tare = 22, load = 30 + i }, Tanker)
      or setmetatable({ tare = 18, load = 12.5 * (i % 4) }, Wagon)
  end
  return setmetatable({ speed = 0, position = 0, target = 15 + number % 12, vehicles = vehicles }, Train)
end

function Train:step(seconds, surface)
  local grade = Physics.grade(self.position)
  local force, tons, vehicles = 0, 0, self.vehicles
  for i = 1, #vehicles do
    local vehicle = vehicles[i]
    if vehicle.isLocomotive then
      vehicle:setThrottle((self.target - self.speed) / 4)
      force = force + vehicle:effort(self.speed, surface)
    end
    force = force - (vehicle:resistance(self.speed) + vehicle:weight() * grade)
    tons = tons + vehicle:tons()
  end
  self.speed = abs(self.speed + force / tons * seconds)
  self.position = self.position + self.speed * seconds
end

local function main()
  local weather = { DRY, WET, DRY, ICY }
  local trains = {}
  for number = 0, TRAINS - 1 do trains[number + 1] = newTrain(number) end
  for step = 0, STEPS - 1 do
    local surface = weather[floor(step / 50) % 4 + 1]
    for i = 1, #trains do trains[i]:step(0.5, surface) end
  end
  local metres = 0
  for i = 1, #trains do metres = metres + trains[i].position end
  print(("kilometres %d slips %d"):format(floor(metres / 1000), Physics.slips))
end

main()
