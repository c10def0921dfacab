tickwise: 1
name: Player

intents:
  steer: 0.0
signals: [jump]

switch: same_tick
states:
  Ground:
    on_update: Move.speed = 240 * steer
    states:
      Stand:
      Run:
  Air:
    on_update: Move.speed = 200 * steer
    states:
      # Just off a ledge, where a jump still counts.
      Coyote:
      Jump: {on_enter: Move.launch = 560}
      Fall:
transitions:
  - {from: [Stand, Run, Coyote], to: Jump, on: jump, buffer: 100ms}
  - {from: Ground.*, to: Coyote, when: not grounded}
  - {from: [Coyote, Fall], to: Stand, when: grounded}
  - {from: Coyote, to: Fall, after: 100ms}
  - {from: Jump, to: Fall, when: rise <= 0}
  - {from: Stand, to: Run, when: steer != 0}
  - {from: Run, to: Stand, when: steer == 0}
