tickwise: 1
intents: {steer: {type: Vec2}}
signals: [attack, dodge, drink]
evaluators: [collect]
states:
  Walk: {on_update: [pos += steer * 150 * dt, facing = steer if steer else facing]}
  Slash: {duration: 300ms}
  Backslash: {duration: 300ms}
  Thrust: {duration: 450ms}
  Dodge: {on_update: pos += facing * 450 * dt, duration: 250ms, cooldown: 800ms, tags: safe}
  Drink:
  Hurt: {duration: 300ms, tags: safe}
  Dead: {tags: safe}
transitions:
  - {from: any, to: Hurt, on: Hit, when: not has_tag(safe), do: hp -= Hit.damage}
  - {from: Hurt, to: Dead, when: hp <= 0}
  - {from: [Walk, Slash, Backslash], to: Dodge, on: dodge}
  - {from: Walk, to: Slash, on: attack, buffer: 150ms, do: swing()}
  - {from: Slash, to: Backslash, on: attack, buffer: 150ms, after: 200ms, do: swing()}
  - {from: Backslash, to: Thrust, on: attack, buffer: 150ms, after: 200ms, do: swing(damage=2)}
  - {from: Walk, to: Drink, on: drink, when: "'potion' in bag"}
  - {from: Drink, to: Walk, after: 500ms, do: [bag.remove('potion'), hp += 3]}
  - {from: [Slash, Backslash, Thrust, Dodge, Hurt], to: Walk, on: completed}
