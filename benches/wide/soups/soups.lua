-- A rule that saves, restores and describes its routes: tables, splitting, joins and comparisons.
-- A plain table stands for a Soup, without its order of tags, folding of case or copying.
local ROUTES = 60
local ROUNDS = 2500

local routes, lefts, check = {}, 0, 0

local seed = 101
local function random(bound)
  seed = seed * 1997 % 1048573
  return seed % bound
end

local function tokens(text, separator)
  local pieces, start = {}, 1
  while start <= #text do
    local stop = text:find(separator, start, true) or #text + 1
    if stop > start then pieces[#pieces + 1] = text:sub(start, stop - 1) end
    start = stop + 1
  end
  return pieces
end

local function makePath()
  local path = ""
  for _ = 1, 2 + random(4) do
    path = path .. "jn" .. random(500) .. (random(2) == 0 and ":left," or ":right,")
  end
  return path
end

local function save()
  local soup = { count = #routes }
  for i, route in ipairs(routes) do
    soup["route-" .. i] = { name = route.name, path = route.path, state = route.state, priority = route.priority }
  end
  return soup
end

local function restore(soup)
  routes = {}
  for i = 1, soup.count do
    local saved = soup["route-" .. i]
    routes[i] = { name = saved.name, path = saved.path, state = saved.state, priority = saved.priority or 2 }
  end
end

local function advance(route)
  if route.state == "idle" then
    route.state = "requested"
  elseif route.state == "requested" then
    for _, step in ipairs(tokens(route.path, ",")) do
      local parts = tokens(step, ":")
      if parts[2] == "left" then lefts = lefts + 1 end
      if parts[1]:sub(1, 2) == "jn" then check = (check * 31 + tonumber(parts[1]:sub(3))) % 1000003 end
    end
    route.state = "locked"
  else
    route.path = makePath()
    route.state = "idle"
  end
end

local function describe(route)
  return "<tr><td><a href=live://property/" .. route.name .. ">" .. route.name .. "</a></td><td>"
    .. route.state:upper() .. "</td><td>" .. route.priority .. "</td></tr>"
end

local function main()
  for i = 0, ROUTES - 1 do
    local name = "Platform " .. i % 9 + 1 .. " to line " .. i
    routes[i + 1] = { name = name, path = makePath(), state = "idle", priority = 1 + random(3) }
  end
  local written, locked = 0, 0
  for _ = 1, ROUNDS do
    restore(save())
    for _, route in ipairs(routes) do
      if random(4) > 0 then advance(route) end
      local row = describe(route)
      written = written + #row
      if row:find("LOCKED", 1, true) then locked = locked + 1 end
    end
  end
  print(("lefts %d check %d"):format(lefts, check))
  print(("written %d locked %d"):format(written, locked))
end

main()
