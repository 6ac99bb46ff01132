-- Switch lists: records kept in tables under integer keys, then grouped and sorted.
local DAYS = 60
local ARRIVALS = 2000
local ROADS = { "SOU", "ACL", "L&N", "N&W", "CRR", "SAL", "C&O" }

local seed = 81
local function random(bound)
  seed = seed * 1997 % 1048573
  return seed % bound
end

local function newCar(number)
  return {
    number = number,
    mark = ROADS[random(7) + 1] .. " " .. number,
    track = 100 + random(40) * 10,
    tons = 20 + random(80),
  }
end

local function heaviestFirst(a, b)
  if a.tons ~= b.tons then return a.tons > b.tons end
  return a.number < b.number
end

local function byMark(a, b) return a.mark < b.mark end

local function main()
  local onHand, count, check = {}, 0, 0
  for day = 1, DAYS do
    for _ = 1, ARRIVALS do
      local number = 10000 + random(6000) * 13
      if onHand[number] then onHand[number] = nil else onHand[number] = newCar(number) end
    end

    local byTrack, tracks, roster = {}, {}, {}
    for _, car in pairs(onHand) do
      local cars = byTrack[car.track]
      if not cars then
        cars = {}
        byTrack[car.track] = cars
        tracks[#tracks + 1] = car.track
      end
      cars[#cars + 1] = car
      roster[#roster + 1] = car
    end
    table.sort(tracks)
    for _, track in ipairs(tracks) do
      local cars = byTrack[track]
      table.sort(cars, heaviestFirst)
      for i = 1, #cars do check = (check * 31 + cars[i].number) % 1000003 end
    end

    table.sort(roster, byMark)
    check = (check + roster[day].number) % 1000003
    count = #roster
  end
  print(("on hand %d check %d"):format(count, check))
end

main()
