-- Thousands of signal boxes, each a coroutine that waits, passing trains on by bell codes.
local BOXES = 4000
local TRIPS = 80

local wait = coroutine.yield

-- Every delay is whole seconds, so the clock keeps one queue for each second.
local now, due = 0, {}

local function post(src, dst, major, minor, seconds)
  local message = { src = src, dst = dst, major = major, minor = minor }
  local queue = due[now + seconds]
  if queue then queue[#queue + 1] = message else due[now + seconds] = { message } end
end

local function deliver(message)
  local dst = message.dst
  for _, handler in ipairs(dst.handlers) do
    if handler.major == message.major and handler.minor == message.minor then handler.call(dst, message) end
  end
  dst.thread(message)
end

local function runClock()
  while next(due) do
    now = now + 1
    local queue = due[now]
    if queue then
      due[now] = nil
      for i = 1, #queue do deliver(queue[i]) end
    end
  end
end

local register = { entries = 0, refusals = 0, check = 0 }

local SignalBox = {}
SignalBox.__index = SignalBox

function SignalBox:offer(seconds)
  self.occupied = true
  post(self, self.ahead, "Bell", "Offer", seconds)
end

function SignalBox:cleared() register.entries = register.entries + 1 end

function SignalBox:answer(sender)
  if self.occupied then
    register.refusals = register.refusals + 1
    post(self, sender, "Bell", "Refused", 1)
  else
    post(self, sender, "Bell", "Accepted", 1)
    register.check = (register.check * 31 + self.number) % 1000003
    -- A box that has worked its turn sends the train to the sidings.
    if self.trips > 0 then self:offer(2 + self.number % 5) end
    self.trips = self.trips - 1
  end
end

function SignalBox:work()
  table.insert(self.handlers, { major = "Bell", minor = "Accepted", call = self.cleared })
  while true do
    local message = wait()
    if message.major == "Bell" then
      if message.minor == "Offer" then
        self:answer(message.src)
      elseif message.minor == "Refused" then
        self:offer(3)
      elseif message.minor == "Accepted" then
        self.occupied = false
      end
    end
  end
end

local function main()
  local boxes = {}
  for i = 1, BOXES do
    boxes[i] = setmetatable({ number = i - 1, trips = TRIPS, occupied = false, handlers = {} }, SignalBox)
  end
  for i, box in ipairs(boxes) do
    box.ahead = boxes[i % BOXES + 1]
    box.thread = coroutine.wrap(box.work)
    box:thread()
    if box.number % 3 == 0 then box:offer(1) end
  end
  runClock()
  print(("entries %d refusals %d"):format(register.entries, register.refusals))
  print("check " .. register.check)
end

main()
