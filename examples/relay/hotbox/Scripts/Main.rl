// Watches every car, and marks those with a hot bearing.
from railroader import ui, world
from "./Bearings" import Bearing

let INTERVAL = 5
let bearings = {}
var watcher = null

func inspect(car) {
    if !bearings.has(car.id) { bearings[car.id] = Bearing(car) }
    let bearing = bearings[car.id]
    let wasHot = bearing.isHot
    bearing.run(INTERVAL)
    car.properties["hotbox"] = bearing.isHot
    if bearing.isHot && !wasHot { world.say("Hot box on \(car.name)") }
}

func report(words) {
    let hot = bearings.values().filter((bearing) => bearing.isHot)
    if hot.isEmpty { return "No defects" }
    return hot.sortedBy((bearing) => -bearing.heat).map((bearing) => bearing.car.name).join(", ")
}

func onWorldLoad(context) {
    ui.registerCommand("/hotbox", "Lists the cars with hot bearings", report)
    if !world.isHost { return }
    watcher = Coroutine(() => {
        while true {
            yield INTERVAL
            for car in world.getCars() { inspect(car) }
        }
    })
}

func onWorldUnload(context) { watcher?.stop() }
