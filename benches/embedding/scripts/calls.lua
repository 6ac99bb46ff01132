local add, signalAt, engine, reversed = ...
local exports = {}

-- The host calls these.

function exports.plus(a, b) return a + b end

function exports.choose(wanted, name) return wanted and name or "none" end

local Wagon = {}
Wagon.__index = Wagon

function Wagon:load(more)
  self.tonnes = self.tonnes + more
  return self.tonnes
end

function exports.wagon() return setmetatable({ tonnes = 0.0 }, Wagon) end

function exports.couple(cars)
  cars[1] = cars[16]
  return cars
end

function exports.sleepers()
  local count, yield = 0.0, coroutine.yield
  while true do
    count = count + 1.0
    yield(count)
  end
end

-- These call the host, `count` times.

function exports.numbers(count)
  local sum = 0.0
  for _ = 1, count do sum = add(sum, 1.0) end
  return sum
end

function exports.text(count)
  local sum = 0
  for _ = 1, count do
    if signalAt("Summit East") == "clear" then sum = sum + 1 end
  end
  return sum
end

function exports.method(count)
  local sum = 0.0
  for _ = 1, count do sum = sum + engine:effort(2.0) end
  return sum
end

function exports.property(count)
  engine.miles = 0.0
  for _ = 1, count do engine.miles = engine.miles + 1.0 end
  return engine.miles
end

function exports.array(count)
  local cars = { 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0 }
  local sum = 0.0
  for _ = 1, count do sum = sum + reversed(cars)[16] end
  return sum
end

return exports
