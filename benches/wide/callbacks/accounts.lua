-- The company's books, kept by listening to events.
local events = require("events")

local accounts = { balance = 0, fines = 0 }

function accounts.install(rate)
  events.on("delivered", function(_, tons) accounts.balance = (accounts.balance + tons * rate) % 1000003 end)
  events.on("overheated", function(_, heat) accounts.fines = accounts.fines + heat % 7 end)
end

return accounts
