tickwise: 1
name: Fireball

# Logic spawns it and an operator despawns it, so a rollback decides its birth and its death again.
layers:
  flight:
    switch: same_tick
    states:
      Flying: {duration: 1200ms, on_update: Glide.speed = 540.0}
      Fading: {duration: 250ms, on_update: Glide.speed = 300.0}
      Spent: {on_update: Glide.is_over = true}
    transitions:
      - {from: Flying, to: Fading, when: progress >= 1}
      - {from: Fading, to: Spent, when: progress >= 1}
