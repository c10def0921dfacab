tickwise: 1
name: Tower
parameters: {reach: 110.0, cooldown: 0.5}
layers:
  main:
    switch: same_tick
    states:
      Seek: {logic: seek, config: {reach: $reach}}
      Fire: {logic: Fire}
      Cool:
    transitions:
      - {from: Seek, to: Fire, when: target != 0}
      - {from: Fire, to: Cool, after: 100ms}
      - {from: Cool, to: Seek, when: seconds >= cooldown}
