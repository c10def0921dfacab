tickwise: 1
name: Town

intents:
  threat: 0.0
  damage: {type: float, default: 0.0, reduce: sum}
signals: [hit, trip]
parameters:
  courage: 1.0
events:
  - {event: Shout, intent: damage, field: volume}

layers:
  body:
    states:
      Calm:
        states:
          Idle:
          Wander: {logic: Wander}
      Hurt: {duration: 100ms, on_enter: "emit(Shout(volume=2.0))"}
      Broken: {logic: explode}
    transitions:
      - {from: Calm.*, to: Broken, on: trip}
      - {from: Calm.*, to: Hurt, on: hit}
      - {from: Idle, to: Wander, after: 50ms}
      - {from: Wander, to: Idle, when: threat > courage}
      - {from: Hurt, to: Idle, when: progress >= 1}
      - {from: Broken, to: Idle, on: hit}

  mind:
    kind: tree
    evaluators: [listen]
    states:
      Day:
        select: last
        states:
          Sit:
            tasks:
              - {logic: hold, config: {lease: Bench}}
              - {logic: wait, config: {seconds: 0.2, spread: 0.1}}
          Call:
            tasks: [call, {logic: wait, config: {seconds: 0.1}}]
      Hide:
        tasks: [{logic: wait, config: {seconds: 0.05}}]
    transitions:
      - {from: Day, to: Hide, when: threat > 5, delay: 80ms}
      - {from: Sit, to: Call, on: completed}
      - {from: Call, to: Sit, on: completed}
