tickwise: 1
name: Bullet

layers:
  flight:
    switch: same_tick
    states:
      Flying:
      Curving: {logic: curl}
      Stalking: {logic: stalk}
      Straight:
    transitions:
      - {from: Flying, to: Stalking, when: kind == Kind.NEEDLE}
      - {from: Flying, to: Curving, when: curve != 0}
      # Otherwise a tight curve would never leave the arena.
      - {from: Curving, to: Straight, after: 3s}
