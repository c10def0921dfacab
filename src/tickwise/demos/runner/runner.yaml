tickwise: 1
name: Runner

intents:
  speed: 0.0
  duck: false
signals: [jump, new_run]
events:
  - {event: NewRun, signal: new_run}

layers:
  body:
    switch: same_tick
    states:
      Stand: {logic: LineUp}
      Ground:
        states:
          Run:
          Slide: {on_update: Stride.low = true}
      Air:
        on_update: Dive.now = duck
        states:
          Jump: {logic: Leap, config: {lift: 940.0}}
          Flip: {logic: Leap, config: {lift: 800.0}, duration: 400ms}
      Crashed: {logic: Leap, config: {lift: 520.0}}
    transitions:
      - {from: [Stand, Ground.*, Air.*, Crashed], to: Stand, on: new_run}
      - {from: Stand, to: Run, when: speed > 0}
      - {from: [Ground.*, Air.*], to: Crashed, when: crashed}
      - {from: Ground.*, to: Jump, on: jump}
      # A press just before landing counts as a new jump.
      - {from: Air.*, to: Jump, on: jump, when: [height < 30, rise <= 0]}
      - {from: Jump, to: Flip, on: jump}
      - {from: Air.*, to: Run, when: height == 0}
      - {from: Run, to: Slide, when: duck}
      - {from: Slide, to: Run, when: not duck}
