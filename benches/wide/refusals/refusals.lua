-- Switching orders, many of them refused: error and pcall in hot loops.
local ORDERS = 150000
local TRACKS = 12

local seed = 31
local function random(bound)
  seed = seed * 1997 % 1048573
  return seed % bound
end

local Refusal = {}

local Yard = {}
Yard.__index = Yard

local function newYard()
  local cars = {}
  for track = 1, TRACKS do cars[track] = 10 end
  return setmetatable({ cars = cars, locks = 0, moves = 0 }, Yard)
end

function Yard:checkTrack(track)
  if track > TRACKS then error("no track " .. track, 0) end
end

function Yard:checkRoom(track, count)
  self:checkTrack(track)
  local excess = self.cars[track] + count - 20
  if excess > 0 then error(setmetatable({ track = track, excess = excess }, Refusal)) end
end

function Yard:moveLocked(source, target, count)
  self:checkTrack(source)
  self:checkRoom(target, count)
  local cars = self.cars
  if cars[source] < count then error("too few cars", 0) end
  cars[source] = cars[source] - count
  cars[target] = cars[target] + count
  self.moves = self.moves + 1
end

function Yard:move(source, target, count)
  self.locks = self.locks + 1
  local ok, problem = pcall(self.moveLocked, self, source, target, count)
  self.locks = self.locks - 1
  if not ok then error(problem, 0) end
end

local function brakePercent(tons, braked)
  assert(braked * 4 >= tons, "underbraked")
  return braked * 100 % tons
end

local function main()
  local yard = newYard()
  local excess, complaints = 0, 0
  for _ = 1, ORDERS do
    local ok, problem =
      pcall(yard.move, yard, random(TRACKS + 1) + 1, random(TRACKS + 1) + 1, 1 + random(5))
    if not ok then
      if getmetatable(problem) == Refusal then
        excess = excess + problem.excess
      else
        complaints = complaints + #problem
      end
    end
  end
  print(("moves %d excess %d complaints %d locks %d"):format(yard.moves, excess, complaints, yard.locks))

  local passed, failed = 0, 0
  for _ = 1, ORDERS do
    local ok, percent = pcall(brakePercent, 100 + random(900), random(800))
    if ok then passed = passed + percent else failed = failed + 1 end
  end
  print(("passed %d failed %d"):format(passed, failed))
end

main()
