// Named events, and values that tell their observers when they change.
"use strict";

const listeners = new Map();

function on(event, listener) {
  if (!listeners.has(event)) listeners.set(event, []);
  listeners.get(event).push(listener);
}

function emit(event, subject, amount) {
  for (const listener of listeners.get(event)) listener(subject, amount);
}

class Observable {
  constructor(value) {
    this.value = value;
    this.observers = [];
  }

  observe(observer) {
    this.observers.push(observer);
  }

  update(change) {
    const value = change(this.value);
    if (value === this.value) return;
    this.value = value;
    for (const observer of this.observers) observer(value);
  }
}

module.exports = { on, emit, Observable };
