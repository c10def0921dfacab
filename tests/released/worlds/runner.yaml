tickwise: 1
name: Runner
context: {distance: 0.0}
layers:
  legs:
    states:
      Running: {on_update: distance += 4 * dt}
