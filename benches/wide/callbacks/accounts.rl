// The company's books, kept by listening to events.

import "./events"

export var balance = 0
export var fines = 0

export func install(rate) {
    events.on("delivered", (car, tons) => { balance = (balance + tons * rate) % 1000003 })
    events.on("overheated", (car, heat) => { fines += heat % 7 })
}
