-- A script with no functions: passengers spread over a town grid, all in top-level variables.
local SIZE = 96
local DAYS = 1600

local seed = 41
local waiting, isStation = {}, {}
for cell = 1, SIZE * SIZE do
  seed = seed * 1997 % 1048573
  waiting[cell] = seed % 50
  isStation[cell] = seed % 37 == 0
end

local carried, fares, busiest, busiestDay = 0, 0.0, 0, 0
for day = 0, DAYS - 1 do
  local today = 0
  for row = 1, SIZE - 2 do
    for column = 2, SIZE - 1 do
      local cell = row * SIZE + column
      local around = waiting[cell - 1] + waiting[cell + 1] + waiting[cell - SIZE] + waiting[cell + SIZE]
      if isStation[cell] then
        today = today + waiting[cell]
        fares = fares + waiting[cell] * 0.25
        waiting[cell] = around % 11
      elseif around > 150 then
        waiting[cell] = (waiting[cell] + day) % 20
      else
        waiting[cell] = (waiting[cell] + around) % 53
      end
    end
  end
  carried = carried + today
  if today > busiest then busiest, busiestDay = today, day end
end

print(("carried %d fares %d"):format(carried, math.floor(fares)))
print(("busiest %d on day %d"):format(busiest, busiestDay))
