-- Thousands of coroutines on a clock: crews that wait, call helpers and start short jobs.
local CREWS = 3000
local TRIPS = 35

local wait = coroutine.yield

-- Every wait is whole seconds, so the clock keeps one queue for each second.
local now, due = 0, {}

local function resume(job)
  local seconds = job()
  if not seconds then return end
  local queue = due[now + seconds]
  if queue then queue[#queue + 1] = job else due[now + seconds] = { job } end
end

local function start(body) resume(coroutine.wrap(body)) end

local function runClock()
  while next(due) do
    now = now + 1
    local queue = due[now]
    if queue then
      due[now] = nil
      for i = 1, #queue do resume(queue[i]) end
    end
  end
end

local seed = 91
local function random(bound)
  seed = seed * 1997 % 1048573
  return seed % bound
end

local freePlatforms, holds, chimes, check = 400, 0, 0, 0

local function chime()
  wait(1)
  chimes = chimes + 1
end

local function callAtStation(crew)
  while freePlatforms == 0 do
    holds = holds + 1
    wait(5)
  end
  freePlatforms = freePlatforms - 1
  start(chime)
  wait(5 + random(10))
  freePlatforms = freePlatforms + 1
  check = (check * 31 + crew) % 1000003
end

for crew = 0, CREWS - 1 do
  start(function()
    for _ = 1, TRIPS do
      for _ = 1, 4 do wait(1 + random(30)) end
      callAtStation(crew)
    end
  end)
end
runClock()
print(("holds %d chimes %d check %d at %d"):format(holds, chimes, check, now))
