// How hot a car's bearings run. Other packs import this as "example/Bearings".
import json
import math

let limits = json.load("Data/Limits.json")
let ALARM = 100
let COOLING = 2

export func limitOf(car) { return limits["byCarType"][car.carType] ?? limits["usual"] }

export class Bearing {
    var heat = 0

    init(car) { self.car = car }

    var isHot { self.heat >= ALARM }

    // Heat builds with every mph over the limit, and fades at a steady rate below it.
    func run(seconds) {
        let excess = self.car.speedMph.abs() - limitOf(self.car)
        self.heat = math.clamp(self.heat + seconds * (excess > 0 ? excess : -COOLING), 0, 2 * ALARM)
    }
}
