tickwise: 1
name: Creep
intents: {damage: {default: 0, reduce: sum}}
context: {hp: 1}
events:
  - {event: Hit, intent: damage}
layers:
  main:
    switch: same_tick
    states:
      March: {logic: march, on_update: hp -= damage}
      Dead: {logic: Leave, config: {bounty: 5}}
      Escaped: {logic: Leave, config: {lives: 1}}
    transitions:
      - {from: March, to: Dead, when: hp <= 0}
      - {from: March, to: Escaped, when: not road}
