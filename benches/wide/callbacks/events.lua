-- Named events, and values that tell their observers when they change.
local events = {}
local listeners = {}

function events.on(event, listener)
  listeners[event] = listeners[event] or {}
  table.insert(listeners[event], listener)
end

function events.emit(event, subject, amount)
  local list = listeners[event]
  for i = 1, #list do list[i](subject, amount) end
end

local Observable = {}
Observable.__index = Observable

function events.newObservable(value)
  return setmetatable({ value = value, observers = {} }, Observable)
end

function Observable:observe(observer) table.insert(self.observers, observer) end

function Observable:update(change)
  local value = change(self.value)
  if value == self.value then return end
  self.value = value
  local observers = self.observers
  for i = 1, #observers do observers[i](value) end
end

return events
