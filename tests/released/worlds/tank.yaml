tickwise: 1
name: Tank
intents:
  fire: false
  damage: {type: int, default: 0, reduce: sum}
signals: [cheer]
context: {cheers: 0, bounty: 0}
events:
  - {event: Hit, intent: damage, field: amount}
layers:
  main:
    switch: same_tick
    states:
      Alive:
        on_update: [hp -= damage, cheers += 1 if cheer else 0]
        states:
          Aiming:
          Firing: {on_enter: [Shot.fired = true, emit(Bang)]}
    transitions:
      - {from: Aiming, to: Firing, when: fire}
      - {from: Firing, to: Aiming}
