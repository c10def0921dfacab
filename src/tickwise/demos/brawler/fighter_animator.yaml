tickwise: 1
animator: Fighter

parameters:
  speed: 0.0
  jab: trigger
  cross: trigger
  kick: trigger
  uppercut: trigger
  hurt: trigger
  fall: trigger

# A blow lands on `hit`, and the next one of a combo may start from `link`.
clips:
  idle: {length: 800ms, loop: true}
  walk: {length: 600ms, loop: true}
  jab: {length: 380ms, markers: {hit: 80ms, link: 200ms}}
  cross: {length: 420ms, markers: {hit: 100ms, link: 240ms}}
  kick: {length: 540ms, markers: {hit: 150ms, link: 330ms}}
  uppercut: {length: 800ms, markers: {hit: 180ms}}
  hurt: {length: 440ms}
  fall: {length: 1200ms}
  rise: {length: 500ms}

layers:
  body:
    states:
      Footwork:
        blend: 1d
        by: speed
        children:
          - {clip: walk, at: -1, speed: -1}
          - {clip: idle, at: 0}
          - {clip: walk, at: 1}
      Combo:
        states:
          Jab: {clip: jab}
          Cross: {clip: cross}
          Kick: {clip: kick}
          Uppercut: {clip: uppercut}
      Hurt: {clip: hurt}
      Fall: {clip: fall}
      Rise: {clip: rise}
    transitions:
      - {from: any, to: Fall, when: fall}
      - {from: any, to: Hurt, when: hurt, to_self: true}
      - {from: any, to: Jab, when: jab, to_self: true}
      - {from: any, to: Cross, when: cross}
      - {from: any, to: Kick, when: kick}
      - {from: any, to: Uppercut, when: uppercut}
      - {from: [Jab, Cross, Kick, Uppercut, Hurt, Rise], to: exit, exit_time: 1}
      - {from: Fall, to: Rise, exit_time: 1}
