tickwise: 1
name: Wolf

signals: [called]
context:
  wounds: 0

layers:
  mind:
    switch: same_tick
    evaluators: [choose_prey]
    states:
      Away: {on_enter: wounds = 0}
      Raid:
        logic: raid
        on_enter: raiding = true
        on_exit: raiding = false
        states:
          Hunt: {logic: hunt}
          Snap: {logic: Snap, duration: 1.1s}
      Retreat: {logic: retreat}
    transitions:
      - {from: Away, to: Hunt, when: {any: [called, seconds >= 14]}}
      - {from: Raid.*, to: Retreat, when: {any: [wounds >= 6, prey == 0]}}
      - {from: Hunt, to: Snap, when: alive(prey) and pos.distance_to(prey.pos) < 40}
      - {from: Hunt, to: Retreat, after: 10s}
      - {from: Snap, to: Hunt, when: progress >= 1}
      - {from: Retreat, to: Away, when: pos.x >= 1400}
