tickwise: 1
name: Villager
intents: {threat: 0.0}
signals: [alarm]
context: {hunger: 0.0, energy: 1.0}
subtrees:
  errand:
    parameters: {pause: 1.0}
    states:
      Go: {duration: 2s}
      Pay: {tasks: [{logic: wait, config: {seconds: $pause}}]}
    transitions:
      - {from: Go, to: next, on: succeeded}
      - {from: Pay, to: succeeded, on: succeeded}
layers:
  mind:
    kind: tree
    states:
      Flee:
        require: threat > 0.5
        states:
          Run: {tasks: [{logic: walk, config: {speed: 5.0}}], duration: 3s}
          Hide: {tasks: [{logic: wait_until, config: {condition: threat < 0.1}}]}
      Live:
        select: utility
        states:
          Eat: {score: hunger, duration: 4s, on_exit: hunger = 0.0}
          Sleep: {score: 1 - energy, tasks: [{logic: wait, config: {seconds: 8s, spread: 2s}}]}
          Shop: {score: 0.3, link: errand, config: {pause: 2.0}}
          Wander: {score: 0.2, tasks: [Patrol]}
      Dead: {require: energy < 0}
    transitions:
      - {from: any, to: Flee, on: alarm, priority: 2}
      - {from: Run, to: next, on: succeeded}
      - {from: Hide, to: Live, on: completed}
      - {from: Wander, to: Wander, after: 5s}
      - {from: Wander, to: Live, when: hunger > 0.8}
      - {from: Dead, to: failed}
