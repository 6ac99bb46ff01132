-- Rolling stock definitions as nested tables: built, patched and read by constant keys.
local CARS = 400
local ROUNDS = 2000
local KINDS = { "boxcar", "hopper", "tank", "flat", "coach" }
local LOADS = { "coal", "logs", "diesel", "pulp", "mail", "ore" }

local seed = 11
local function random(bound)
  seed = seed * 1997 % 1048573
  return seed % bound
end

local function makeDefinition(number)
  local slots = {}
  for i = 1, random(3) + 1 do
    slots[i] = { load = LOADS[random(6) + 1], capacity = 20 + random(60), filled = 0 }
  end
  local definition = {
    identifier = "car-" .. number,
    metadata = { kind = KINDS[random(5) + 1], price = 900 + random(4000), era = 1900 + random(60) },
    body = {
      weightEmpty = 18 + random(20),
      trucks = {
        front = { axles = 2, wear = 0 },
        rear = { axles = 2 + random(2), wear = 0 },
      },
    },
    loadSlots = slots,
  }
  if number % 3 == 0 then
    definition.brakes = { force = 40 + random(30), retainer = number % 2 == 0 }
  end
  return definition
end

local function grossWeight(definition)
  local tons, slots = definition.body.weightEmpty, definition.loadSlots
  for i = 1, #slots do tons = tons + slots[i].filled end
  return tons
end

local function makeWaybill(definition, tariffs)
  local slot = definition.loadSlots[1]
  local tariff = tariffs[slot.load]
  return {
    car = definition.identifier,
    freight = { load = slot.load, tons = slot.filled },
    charge = { base = tariff.base, haul = tariff.perTon * slot.filled },
  }
end

local function main()
  local tariffs, ledger, definitions = {}, {}, {}
  for _, load in ipairs(LOADS) do tariffs[load] = { base = 5 + random(20), perTon = 1 + random(4) } end
  for _, kind in ipairs(KINDS) do ledger[kind] = { revenue = 0, repairs = 0, overweight = 0 } end
  for number = 0, CARS - 1 do definitions[number + 1] = makeDefinition(number) end

  for _ = 1, ROUNDS do
    for d = 1, #definitions do
      local definition = definitions[d]
      local slots = definition.loadSlots
      for i = 1, #slots do slots[i].filled = random(slots[i].capacity) end
      local account = ledger[definition.metadata.kind]
      local tons = grossWeight(definition)
      if tons > (definition.brakes and definition.brakes.force or 35) * 2 then
        account.overweight = account.overweight + 1
      end

      local trucks = definition.body.trucks
      trucks.front.wear = trucks.front.wear + tons % 7
      trucks.rear.wear = trucks.rear.wear + tons % 5 + trucks.rear.axles
      if trucks.front.wear + trucks.rear.wear > 300 then
        trucks.front.wear = 0
        trucks.rear.wear = 0
        account.repairs = account.repairs + definition.metadata.price % 100
      end

      local waybill = makeWaybill(definition, tariffs)
      definition.waybill = waybill
      account.revenue = account.revenue + waybill.charge.base + waybill.charge.haul
    end
  end
  for _, kind in ipairs(KINDS) do
    local account = ledger[kind]
    print(("%s %d %d %d"):format(kind, account.revenue, account.repairs, account.overweight))
  end
end

main()
