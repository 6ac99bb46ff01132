-- A mod in three modules that talk through callbacks: events, observers, map and filter.
package.path = arg[0]:gsub("callbacks%.lua$", "?.lua")
local accounts = require("accounts")
local events = require("events")

local CARS = 200
local TICKS = 4500

local seed = 51
local function random(bound)
  seed = seed * 1997 % 1048573
  return seed % bound
end

local function filter(items, keep)
  local kept = {}
  for i = 1, #items do
    if keep(items[i]) then kept[#kept + 1] = items[i] end
  end
  return kept
end

local function map(items, change)
  local changed = {}
  for i = 1, #items do changed[i] = change(items[i]) end
  return changed
end

local function newCar(number)
  local car = { number = number, trips = 0, load = events.newObservable(0), heat = events.newObservable(0) }
  car.load:observe(function(tons)
    if tons > 90 then events.emit("delivered", car, tons) end
  end)
  car.heat:observe(function(heat)
    if heat > 70 then events.emit("overheated", car, heat) end
  end)
  return car
end

local function main()
  accounts.install(3)
  local alarms = 0
  events.on("delivered", function(car)
    car.trips = car.trips + 1
    car.load:update(function() return 0 end)
  end)
  events.on("overheated", function() alarms = alarms + 1 end)
  events.on("overheated", function(car) car.heat:update(function(old) return old % 10 end) end)

  local cars = {}
  for number = 1, CARS do cars[number] = newCar(number) end
  local heavy = 0
  for _ = 1, TICKS do
    for i = 1, #cars do
      local car, tons = cars[i], random(12)
      car.load:update(function(old) return old + tons end)
      car.heat:update(function(old) return old + tons % 4 end)
    end
    local loaded = filter(cars, function(car) return car.load.value > 60 end)
    local loads = map(loaded, function(car) return car.load.value + car.trips end)
    for i = 1, #loads do heavy = (heavy + loads[i]) % 1000003 end
  end
  print(("balance %d fines %d alarms %d heavy %d"):format(accounts.balance, accounts.fines, alarms, heavy))
end

main()
