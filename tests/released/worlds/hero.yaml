tickwise: 1
name: Hero
intents:
  speed: 0.0
  combo: 0
  aim: [0.0, 0.0]
  markers: {type: int, reduce: all_flags}
signals: [attack]
context: {hits: 0}
events:
  - {event: AnimationMarker, intent: markers, field: flag}
layers:
  legs:
    states:
      Free: {logic: set_parameter, config: {lane: 0, value: $speed}}
  hands:
    states:
      Free: {logic: set_parameter, config: {lane: 1, value: $combo}}
  action:
    states:
      Ready:
      Slash:
        logic: FollowAnimation
        config: {state: 0, trigger: 0}
        on_update: hits += 1 if passed_marker(marker=0) else 0
    transitions:
      - {from: Ready, to: Slash, on: attack}
      - {from: Slash, to: Ready, rules: [{when: progress >= 1}, {when: seconds > 0.25}]}
