tickwise: 1
name: Bolt
layers:
  flight:
    states:
      Flying: {logic: fly}
      Spent: {despawn: true}
    transitions:
      - {from: Flying, to: Spent, after: 1s}
