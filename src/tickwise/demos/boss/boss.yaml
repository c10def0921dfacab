tickwise: 1
name: Boss
context: {health: 0}

# The order of the fight. What happens in each state is a script in patterns.py.
layers:
  fight:
    states:
      Entrance: {logic: entrance}
      Pendulum: {logic: pendulum, tags: [fighting]}
      Rattled: {logic: stagger, config: {words: "A scratch! Now see my workings."}}
      Gears: {logic: gears, tags: [fighting]}
      Cracked: {logic: stagger, config: {words: "Enough. Let the last hour strike!"}}
      Midnight: {logic: midnight, tags: [fighting]}
      Breaking: {logic: break_down}
      Broken:
      Gloating: {on_enter: 'says = "Out of time. If only you could turn it back."'}
    transitions:
      - {from: [Pendulum, Gears, Midnight], to: Gloating, when: has_won}
      - {from: Entrance, to: Pendulum, on: completed}
      - {from: Pendulum, to: Rattled, when: health <= 280}
      - {from: Rattled, to: Gears, on: completed}
      - {from: Gears, to: Cracked, when: health <= 140}
      - {from: Cracked, to: Midnight, on: completed}
      - {from: Midnight, to: Breaking, when: health <= 0}
      - {from: Breaking, to: Broken, on: completed}
