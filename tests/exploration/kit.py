QUEST = """\
tickwise: 1
name: Quest
signals: [take, unlock, pull]
context: {keys: 0, alarm: false, steps: 0}
layers:
  hero:
    states:
      Cell: {on_update: steps += 1}
      Hall: {on_enter: keys += 1}
      Pantry:
      Yard:
      Escaped:
      Secret:
    transitions:
      - {from: Cell, to: Hall, on: take}
      - {from: Hall, to: Pantry, on: unlock, when: keys > 0, after: 1s, do: keys -= 1}
      - {from: Hall, to: Yard, on: pull, do: alarm = true}
      - {from: Pantry, to: Yard, after: 1s}
      - {from: Pantry, to: Secret, when: keys > 0}
      - {from: Yard, to: Escaped, on: unlock, when: keys > 0}
always:
  - keys >= 0
"""
