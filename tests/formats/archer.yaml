tickwise: 1
name: Archer
signals: [stun]
context: {shots: 0, toll: 0, guest: {type: str}}
layers:
  arms:
    states:
      Shooting: {logic: volley, tags: [busy]}
      Resting: {cooldown: 300ms}
      Stunned:
    transitions:
      - {from: Shooting, to: Stunned, on: stun, push: true, buffer: 200ms}
      - {from: Stunned, pop: true, after: 500ms}
      - {from: Shooting, to: Resting, on: completed, do: shots += 1}
      - {from: Resting, to: Shooting, when: len(route) > 1, for: 200ms}
  legs:
    kind: tree
    states:
      Round:
        select: sequence
        repeat: true
        states:
          Walk: {tasks: [patrol], duration: 400ms, repeat: 2}
          Look: {duration: 200ms}
  gate:
    kind: chart
    states:
      Manned:
        parallel: true
        states:
          Back: {history: deep}
          Door: {states: {Shut: {defer: [Pay]}, Open: {on_enter: "send(close, after=0.7)"}}}
          Bell: {states: {Quiet: , Rung: {final: true}}}
      Away:
    transitions:
      - {from: Shut, to: Open, on: knock}
      - {from: Open, on: Pay, do: [toll += Pay.coins, guest = Pay.payer]}
      - {from: Open, to: Shut, on: close, do: raise ring}
      - {from: Quiet, to: Rung, on: ring}
      - {from: Manned, to: Away, on: leave}
      - {from: Away, to: Back, after: 200ms}
