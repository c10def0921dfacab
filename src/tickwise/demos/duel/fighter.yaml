tickwise: 1
name: Fighter

# All that crosses the network. Everything else follows from these on both sides.
intents:
  move: 0
  attack: false
  guard: false
  throw: false

layers:
  body:
    switch: same_tick
    states:
      Free:
        states:
          Stand:
          Walk: {on_update: Step.speed = move * 250}
          Guard: {on_update: Step.guarding = true}
      Combo:
        states:
          Jab: {duration: 350ms, logic: Swing, config: {damage: 4, reach: 150.0, push: 170.0}}
          Cross: {duration: 400ms, logic: Swing, config: {damage: 6, reach: 165.0, push: 220.0}}
          Kick: {duration: 600ms, logic: Swing, config: {damage: 11, reach: 190.0, push: 760.0}}
      Throw:
        states:
          Charge: {duration: 500ms}
          Release: {duration: 350ms, logic: Release}
      Hurt: {duration: 450ms}
      Down: {duration: 2s}
      Rise: {duration: 400ms, on_update: Step.rising = true}
    transitions:
      - {from: [Free.*, Combo.*, Throw.*, Hurt], to: Down, when: health <= 0}
      - {from: [Free.*, Combo.*, Throw.*, Hurt], to: Hurt, when: struck}
      - {from: Free.*, to: Jab, when: attack}
      - {from: Free.*, to: Charge, when: throw}
      - {from: Free.*, to: Guard, when: guard}
      - {from: Free.*, to: Walk, when: move != 0 and not guard}
      - {from: Free.*, to: Stand, when: move == 0 and not guard}
      - {from: Jab, to: Cross, when: attack, window: {progress: [0.5, 0.9]}}
      - {from: Cross, to: Kick, when: attack, window: {progress: [0.5, 0.9]}}
      - {from: Charge, to: Guard, when: guard}
      - {from: Charge, to: Release, when: progress >= 1 or (progress >= 0.4 and not throw)}
      - {from: [Combo.*, Release, Hurt, Rise], to: Stand, when: progress >= 1}
      - {from: Down, to: Rise, when: progress >= 1}
