tickwise: 1
name: Simple

# What the game tells the actor. The default gives the type.
intents:
  steer: 0.0
signals: [jump]

layers:
  locomotion:
    states:
      Idle:
      Walk:
      Jump: {duration: 0.6s}
    transitions:
      - {from: any, to: Jump, on: jump}
      - {from: Idle, to: Walk, when: steer != 0}
      - {from: Walk, to: Idle, when: steer == 0}
      - {from: Jump, to: Idle, when: progress >= 1}
