// Named events, and values that tell their observers when they change.

let listeners = {}

export func on(event, listener) {
    if !listeners.has(event) { listeners[event] = [] }
    listeners[event].add(listener)
}

export func emit(event, subject, amount) {
    for listener in listeners[event] { listener(subject, amount) }
}

export class Observable {
    init(value) {
        self.value = value
        self.observers = []
    }

    func observe(observer) { self.observers.add(observer) }

    func update(change) {
        let value = change(self.value)
        if value == self.value { return }
        self.value = value
        for observer in self.observers { observer(value) }
    }
}
