-- A steam engine's whole shift in one very large function, around a forty-way branch.
local STEPS = 4000000

local EVENTS = {
  "openThrottle", "closeThrottle", "notchUp", "notchDown", "applyBrake", "releaseBrake",
  "emergency", "pumpAir", "shovel", "rakeFire", "blower", "damper", "inject", "blowDown",
  "safetyValve", "takeWater", "takeCoal", "sandRails", "rain", "whistle", "crossing",
  "clearSignal", "cautionSignal", "stopSignal", "upgrade", "downgrade", "curve", "tunnel",
  "station", "pickUp", "setOut", "oilRound", "hotBox", "drainCocks", "dynamo", "nightfall",
  "trainOrder", "meet", "inspection", "crewChange",
}

local function workShift(seed)
  local throttle = 0
  local cutoff = 50
  local brake = 0
  local air = 90
  local steam = 150
  local fire = 80
  local water = 60
  local tank = 3000
  local coal = 400
  local ash = 0
  local smoke = 0
  local scale = 0
  local sand = 40
  local grip = 100
  local speed = 0
  local limit = 60
  local grade = 0
  local heat = 0
  local wear = 0
  local cars = 10
  local riders = 0
  local orders = 0
  local warned = false
  local lit = false
  local distance = 0
  local score = 0
  local delay = 0
  local late = 0
  local faults = 0
  local slips = 0
  local knocks = 0
  local missed = 0
  local wasted = 0

  for step = 0, STEPS - 1 do
    seed = seed * 1997 % 1048573
    local amount = seed % 97
    local event = EVENTS[seed % #EVENTS + 1]
    if event == "openThrottle" then
      throttle = throttle + amount % 3 + 1
      if throttle > 8 then
        throttle = 8
        slips = slips + 1
      end
    elseif event == "closeThrottle" then
      if throttle > amount % 4 then
        throttle = throttle - amount % 4
      else
        throttle = 0
      end
    elseif event == "notchUp" then
      if cutoff > 20 then
        cutoff = cutoff - 5
        score = score + 2
      else
        knocks = knocks + 1
      end
    elseif event == "notchDown" then
      cutoff = cutoff + 5 + amount % 10
      if cutoff > 75 then
        cutoff = 75
      end
    elseif event == "applyBrake" then
      if air > 20 then
        air = air - 10
        brake = brake + 1 + amount % 5
      else
        faults = faults + 1
      end
    elseif event == "releaseBrake" then
      if air > 60 then
        brake = 0
      elseif brake > 0 then
        brake = brake - 1
      end
    elseif event == "emergency" then
      if speed > 50 and amount < 10 then
        brake = 20
        throttle = 0
        air = 0
        faults = faults + 1
      end
    elseif event == "pumpAir" then
      if steam > 40 then
        steam = steam - 2
        air = air + 15 + amount % 20
      end
      if air > 110 then
        air = 110
      end
    elseif event == "shovel" then
      if coal > 3 then
        coal = coal - 3
        fire = fire + 10 + amount % 15
        ash = ash + 1
      else
        faults = faults + 1
      end
    elseif event == "rakeFire" then
      if ash > 10 then
        ash = ash - 10
        fire = fire + 5
      else
        ash = 0
      end
    elseif event == "blower" then
      if steam > 10 and fire > 0 then
        steam = steam - 1
        fire = fire + amount % 6
        smoke = smoke + 2
      end
    elseif event == "damper" then
      if fire > 120 then
        fire = fire - 20
        score = score + 1
      else
        smoke = smoke + amount % 3
      end
    elseif event == "inject" then
      if tank > 8 and water < 80 then
        tank = tank - 8
        water = water + 8
        if steam > 5 then
          steam = steam - 5
        end
      end
    elseif event == "blowDown" then
      if water > 60 then
        water = water - 6
        scale = 0
      else
        scale = scale + 1
      end
    elseif event == "safetyValve" then
      if steam > 200 then
        wasted = wasted + steam - 190
        steam = 190
      end
    elseif event == "takeWater" then
      if speed < 15 then
        tank = tank + 200 + amount
        delay = delay + 3
      end
      if tank > 4000 then
        tank = 4000
      end
    elseif event == "takeCoal" then
      if speed < 15 and coal < 500 then
        coal = coal + 100 + amount * 2
        delay = delay + 5
      end
    elseif event == "sandRails" then
      if sand > 0 then
        sand = sand - 1
        grip = 100
      else
        sand = 40
        delay = delay + 1
      end
    elseif event == "rain" then
      grip = 50 + amount % 30
      if throttle > 6 then
        slips = slips + 1
        throttle = throttle - 2
      end
    elseif event == "whistle" then
      if steam > 3 then
        steam = steam - 3
        warned = true
      end
    elseif event == "crossing" then
      if warned then
        score = score + 5
      elseif speed > 20 then
        faults = faults + 1
      end
      warned = false
    elseif event == "clearSignal" then
      limit = 60
      if speed < 10 then
        delay = delay + 1
      else
        score = score + 1
      end
    elseif event == "cautionSignal" then
      limit = 30
      if speed > 45 then
        brake = brake + 3
        throttle = 0
      end
    elseif event == "stopSignal" then
      if speed > 30 then
        faults = faults + 1
      end
      speed = 0
      delay = delay + amount % 4
    elseif event == "upgrade" then
      grade = amount % 4
      if cutoff < 30 and grade > 2 then
        knocks = knocks + 1
      end
    elseif event == "downgrade" then
      grade = 0
      speed = speed + amount % 5
      if brake > 0 then
        heat = heat + brake
      end
    elseif event == "curve" then
      if speed > 40 then
        wear = wear + speed - 40
      else
        score = score + 1
      end
    elseif event == "tunnel" then
      if smoke > 20 then
        faults = faults + 1
      end
      smoke = 0
      grip = 70
    elseif event == "station" then
      if speed < 20 then
        riders = (riders + amount) % 300
        score = score + riders % 10
        speed = 0
      else
        missed = missed + 1
      end
    elseif event == "pickUp" then
      if speed < 10 and cars < 30 then
        cars = cars + 1 + amount % 3
        delay = delay + 2
      end
    elseif event == "setOut" then
      if speed < 10 and cars > 4 then
        cars = cars - (1 + amount % 3)
        score = score + 8
      end
    elseif event == "oilRound" then
      if speed == 0 then
        heat = 0
        wear = wear % 50
      else
        heat = heat + 1
      end
    elseif event == "hotBox" then
      if heat > 40 then
        heat = 10
        limit = 15
        delay = delay + 10
      end
    elseif event == "drainCocks" then
      if water > 75 then
        water = water - 2
        knocks = knocks + 1
      elseif steam > 0 then
        steam = steam - 1
      end
    elseif event == "dynamo" then
      lit = amount % 2 == 0
      if lit and steam > 1 then
        steam = steam - 1
      end
    elseif event == "nightfall" then
      if lit then
        score = score + 2
      else
        limit = 25
      end
    elseif event == "trainOrder" then
      for line = 0, amount % 4 - 1 do
        orders = (orders * 31 + line + amount) % 10007
      end
    elseif event == "meet" then
      if orders % 2 == 0 then
        speed = 0
        delay = delay + amount % 7
      else
        score = score + 3
      end
    elseif event == "inspection" then
      if wear > 200 or scale > 12 then
        wear = 0
        scale = 0
        delay = delay + 20
      else
        score = score + 1
      end
    elseif event == "crewChange" then
      if delay > 100 then
        late = late + 1
        delay = 0
      end
      score = score % 100003
    end

    if fire > 4 and water > 10 then
      fire = fire - 2
      steam = steam + 3
      if step % 8 == 0 then
        water = water - 1
      end
    end
    if steam > throttle and throttle * cutoff * grip > (cars + grade * 10) * 300 then
      steam = steam - throttle
      speed = speed + 1
    end
    if speed > brake then
      speed = speed - brake
    else
      speed = 0
    end
    if speed > limit then
      speed = speed - 1
    end
    distance = (distance + speed) % 1000003
  end
  print(("distance %d score %d late %d faults %d"):format(distance, score, late, faults))
  print(("slips %d knocks %d missed %d wasted %d"):format(slips, knocks, missed, wasted))
end

workShift(71)
