tickwise: 1
name: Shell
intents: {lift: 0}
context:
  target: {type: ActorId}
  height: 0
layers:
  main:
    switch: same_tick
    states:
      Flying: {on_update: height += lift}
      Burst: {on_exit: "emit(Hit(amount=0))"}
    transitions:
      - {from: Flying, to: Burst, after: 50ms}
