-- Reads a timetable one byte at a time: indexing, substrings and text built piece by piece.
local LINES = 600
local PASSES = 250
local STATIONS = { "Whittier", "Ela", "Bryson", "Alarka_Jct", "Dillsboro", "Sylva", "Andrews" }

local byte, sub = string.byte, string.sub
local SPACE, NEWLINE, HASH, QUOTE, TILDE, UNDERSCORE = byte(' \n#"~_', 1, 6)

local seed = 21
local function random(bound)
  seed = seed * 1997 % 1048573
  return seed % bound
end

local function writeTimetable()
  local parts = {}
  for line = 0, LINES - 1 do
    parts[#parts + 1] = "train " .. 100 + random(900) .. " from " .. STATIONS[random(7) + 1]
    parts[#parts + 1] = " at " .. random(24) .. ":" .. 10 + random(50)
    if line % 3 == 0 then
      parts[#parts + 1] = ' note "meet No. ' .. random(99) .. ' at ~"' .. STATIONS[random(7) + 1] .. '~""'
    end
    if line % 5 == 0 then parts[#parts + 1] = " # runs on weekdays only" end
    parts[#parts + 1] = "\n"
  end
  return table.concat(parts)
end

local function isDigit(c) return c >= 48 and c <= 57 end
local function isLetter(c) return (c >= 97 and c <= 122) or (c >= 65 and c <= 90) or c == UNDERSCORE end

local function scan(text, totals)
  local i = 1
  while i <= #text do
    local c = byte(text, i)
    if c == SPACE or c == NEWLINE then
      i = i + 1
    elseif c == HASH then
      while byte(text, i) ~= NEWLINE do i = i + 1 end
    elseif isDigit(c) then
      local start = i
      while isDigit(byte(text, i)) do i = i + 1 end
      totals.sum = (totals.sum + tonumber(sub(text, start, i - 1))) % 1000003
    elseif isLetter(c) then
      local start = i
      while isLetter(byte(text, i)) do i = i + 1 end
      local word = sub(text, start, i - 1)
      if word == "train" or word == "from" or word == "at" or word == "note" then
        totals.keywords = totals.keywords + 1
      elseif sub(word, -4) == "_Jct" then
        totals.junctions = totals.junctions + 1
      end
    elseif c == QUOTE then
      local note = ""
      i = i + 1
      while byte(text, i) ~= QUOTE do
        if byte(text, i) == TILDE then i = i + 1 end
        note = note .. sub(text, i, i)
        i = i + 1
      end
      i = i + 1
      totals.noted = totals.noted + #note
      totals.lastNote = note
    else
      totals.marks = totals.marks + 1
      i = i + 1
    end
  end
end

local function main()
  local totals = { sum = 0, keywords = 0, junctions = 0, noted = 0, marks = 0, lastNote = "" }
  for _ = 1, PASSES do scan(writeTimetable(), totals) end
  print(("sum %d keywords %d junctions %d"):format(totals.sum, totals.keywords, totals.junctions))
  print(("noted %d marks %d last %s"):format(totals.noted, totals.marks, totals.lastNote))
end

main()
