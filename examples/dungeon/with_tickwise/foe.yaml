tickwise: 1
context: {route: {type: Vec2, up_to: 4}}
switch: same_tick
states:
  Patrol: {on_update: "pos = pos.move_towards(route[0], kind.speed * dt / 2)"}
  Rest:
  Chase: {on_update: "pos = pos.move_towards(hero.pos, kind.speed * dt)"}
  Attack: {logic: attack}
  Flee: {on_update: pos += (pos - hero.pos).normalized() * kind.speed * dt, cooldown: 3s}
  Asleep:
  Volleys: {logic: volleys}
  Rage: {logic: rage}
  Stunned:
  Dead: {on_enter: "spawn(loot, pos=pos, item=kind.item, worth=kind.worth)", despawn: true}
transitions:
  # Every foe.
  - {from: any, to: Stunned, on: Hit, push: true, do: hp -= Hit.damage}
  - {from: Stunned, to: Dead, when: hp <= 0, clear: true}
  - {from: Stunned, pop: true, after: 200ms}
  # The king.
  - {from: Patrol, to: Asleep, when: kind.name == 'king'}
  - {from: Asleep, to: Volleys, when: ["'key' in hero.bag", pos.distance_to(hero.pos) < 200]}
  - {from: Volleys, to: Rage, when: hp <= 6}
  # The others.
  - {from: [Patrol, Rest], to: Chase, when: pos.distance_to(hero.pos) < 150}
  - {from: Patrol, to: Rest, when: "pos == route[0]", do: [route.pop(0), route.append(pos)]}
  - {from: Rest, to: Patrol, after: 1s}
  - {from: Chase, to: Flee, when: hp == 1 or pos.distance_to(hero.pos) < kind.space}
  - {from: Chase, to: Attack, when: pos.distance_to(hero.pos) < kind.reach}
  - {from: Chase, to: Patrol, when: pos.distance_to(hero.pos) > 200, for: 2s}
  - {from: Attack, to: Flee, on: completed, when: kind.name == 'rat'}
  - {from: Attack, to: Chase, on: completed}
  - {from: Flee, to: Chase, after: 1s}
