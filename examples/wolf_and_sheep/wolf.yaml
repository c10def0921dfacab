tickwise: 1
name: Wolf

layers:
  life:
    switch: same_tick
    states:
      Hunting: {logic: hunt}
      Starved: {despawn: true}
    transitions:
      - {from: Hunting, to: Starved, when: energy <= 0}
