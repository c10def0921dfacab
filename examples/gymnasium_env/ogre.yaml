tickwise: 1
name: Ogre

context:
  health: 3
signals: [hit]

layers:
  fight:
    kind: tree
    states:
      Guard:
        tasks: [{logic: wait, config: {seconds: 1s, spread: 500ms}}]
      WindUp: {duration: 300ms}
      Smash: {duration: 200ms}
      Open: {duration: 400ms}
      Dead:
    transitions:
      - {from: [Guard, WindUp, Smash], to: next, on: succeeded}
      - {from: Open, to: Guard, on: succeeded}
      - {from: Open, to: Guard, on: hit, do: health -= 1}
      - {from: any, to: Dead, when: health <= 0}
