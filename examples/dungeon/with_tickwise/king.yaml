tickwise: 1
switch: same_tick
states:
  Asleep:
  Volleys: {logic: volleys}
  Rage: {logic: rage}
  Stunned:
  Dead: {on_enter: "spawn(loot, pos=pos, item=kind.item, worth=kind.worth)", despawn: true}
transitions:
  - {from: any, to: Stunned, on: Hit, push: true, do: hp -= Hit.damage}
  - {from: Stunned, to: Dead, when: hp <= 0, clear: true}
  - {from: Stunned, pop: true, after: 200ms}
  - {from: Asleep, to: Volleys, when: ["'key' in hero.bag", pos.distance_to(hero.pos) < 200]}
  - {from: Volleys, to: Rage, when: hp <= 6}
