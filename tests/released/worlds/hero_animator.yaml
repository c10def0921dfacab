tickwise: 1
animator: Hero

parameters:
  speed: 0.0
  lean: 0.5
  combo: 0
  armed: true
  swing: trigger

clips:
  idle: {length: 1s, loop: true}
  run: {length: 200ms, loop: true, markers: {step: [0.25, 0.75]}}
  slash: {length: 200ms, markers: {hit: 80ms}}
  thrust: {length: 150ms, markers: {hit: 0.5}}
  nod: {length: 300ms, loop: true}

layers:
  body:
    states:
      Move:
        blend: 1d
        by: speed
        children:
          - {clip: idle, at: 0}
          - {clip: run, at: 4, speed: 1.5}
      Attack:
        entry: [{to: Thrust, when: combo > 0 and armed}]
        states:
          Slash: {clip: slash}
          Thrust: {clip: thrust, speed: 0.75}
    transitions:
      - {from: Move, to: Attack, when: swing, fade: 100ms}
      - {from: [Slash, Thrust], to: Move, exit_time: 0.8, fade: 50%, interrupt: next}
  head:
    mode: additive
    weight: 0.8
    weight_by: lean
    mask: [neck]
    states:
      Look:
        blend: freeform_cartesian
        by: [speed, lean]
        children:
          - {clip: idle, at: [0, 0]}
          - {clip: nod, at: [3, 1], offset: 0.25}
