tickwise: 1
name: Player

intents:
  steer: 0.0

layers:
  movement:
    switch: same_tick
    evaluators:
      - {logic: buffer_jump, config: {keep: 0.1}}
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
          Jump: {on_enter: [Move.launch = 560, buffered = 0]}
          Fall:
    transitions:
      - {from: [Stand, Run, Coyote], to: Jump, when: buffered > 0}
      - {from: Ground.*, to: Coyote, when: not grounded}
      - {from: [Coyote, Fall], to: Stand, when: grounded}
      - {from: Coyote, to: Fall, after: 100ms}
      - {from: Jump, to: Fall, when: rise <= 0}
      - {from: Stand, to: Run, when: steer != 0}
      - {from: Run, to: Stand, when: steer == 0}
