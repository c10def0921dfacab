tickwise: 1
name: Town

intents:
  threat: 0.0
  damage: {type: float, default: 0.0, reduce: sum}
  loudest: {type: int, default: 0, reduce: louder, capacity: 16}
  push: {type: float, reduce: max}
  friend: {type: ActorId}
signals: [hit, trip, alarmed]
context:
  coins: {type: uint8, default: 3, aliases: [money]}
  greeted: 0
parameters: {courage: 1.0}
events:
  - {event: Shout, intent: damage, field: volume}
  - {event: Shout, intent: loudest, adapter: decibels}
  - {event: Shove, intent: push, adapter: strength}
  - {event: Shove, signal: alarmed}

subtrees:
  chore:
    parameters: {pay: 1}
    states:
      Fetch: {duration: 50ms}
      Carry: {duration: 50ms, on_exit: greeted += pay}
    transitions:
      - {from: Fetch, to: next, on: succeeded}
      - {from: Carry, to: succeeded, on: succeeded}

layers:
  body:
    states:
      Calm:
        on_update: Move.turn = push + loudest
        states:
          Idle:
          Wander: {logic: Wander, config: {pace: $courage}}
      Hurt: {duration: 100ms, on_enter: ["emit(Shout(volume=2.0))", Bark.pitch = 3]}
      Broken: {logic: explode}
    transitions:
      - {from: Calm.*, to: Broken, on: trip, priority: 1}
      - {from: Calm.*, to: Hurt, on: [hit, alarmed], do: coins += 1}
      - {from: Idle, to: Wander, after: 50ms}
      - {from: Wander, to: Idle, rules: [{when: threat > courage}, {when: is_far(limit=0.5)}]}
      - {from: Hurt, to: Idle, window: {progress: [0.8, 1.0]}}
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
            complete: all
            tasks: [call, {logic: wait, config: {seconds: 0.1}}, {logic: Drink, background: true}]
          Work:
            select: weighted
            states:
              Chore: {link: chore, config: {pay: 2}, score: 2}
              Errand: {link: errand.yaml}
          Rest:
            select: utility
            states:
              Doze:
                score: threat
                tasks: [{logic: wait_for, config: {on: Shout}}]
              Stare:
                score: 0.5
                select: random
                states:
                  Left: {duration: 30ms}
                  Right: {tasks: [{logic: wait_until, config: {condition: damage > 0}}]}
      Hide:
        require: courage < 2
        tasks: [{logic: wait, config: {seconds: 0.05}}]
    transitions:
      - {from: Day, to: Hide, when: threat > 5, delay: 80ms}
      - {from: [Sit, Call, Work], to: next, on: completed}
      - {from: Rest, to: Sit, on: completed}

layout:
  version: 1
  layers:
    body:
      Calm.Idle: [40, 120]
