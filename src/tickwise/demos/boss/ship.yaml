tickwise: 1
name: Ship
context: {health: 0, since_hit: 9.0, has_target: false}

layers:
  hull:
    switch: same_tick
    states:
      Whole: {tags: [vulnerable]}
      Shielded:
      Wrecked:
    transitions:
      - {from: Whole, to: Wrecked, when: health <= 0}
      - {from: Whole, to: Shielded, when: since_hit == 0}
      - {from: Shielded, to: Whole, after: 2s}
  gun:
    states:
      Quiet:
      Firing: {logic: autofire}
    transitions:
      - {from: Quiet, to: Firing, when: has_target and health > 0}
      - {from: Firing, to: Quiet, when: not has_target or health <= 0}
