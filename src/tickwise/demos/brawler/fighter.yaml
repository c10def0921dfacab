tickwise: 1
name: Fighter

intents:
  markers: {type: int, reduce: all_flags}
  exited: {type: int, reduce: all_flags}
  damage: {type: int, reduce: sum}
signals: [attack]
context:
  health: 100
  falls: 0
  streak: 0

events:
  - {event: AnimationMarker, intent: markers, field: flag}
  - {event: AnimationExit, intent: exited, field: flag}
  - {event: Blow, intent: damage, field: power}

layers:
  fight:
    switch: same_tick
    states:
      Free: {logic: footwork, on_enter: streak = 0}
      Combo:
        logic: strike
        states:
          Jab:
            logic: FollowAnimation
            config: {state: Move.JAB, trigger: Move.JAB}
            on_enter: power = 6
            on_update: Motion.speed = 75 if progress < 0.25 else 0
          Cross:
            logic: FollowAnimation
            config: {state: Move.CROSS, trigger: Move.CROSS}
            on_enter: power = 8
            on_update: Motion.speed = 75 if progress < 0.25 else 0
          Kick:
            logic: FollowAnimation
            config: {state: Move.KICK, trigger: Move.KICK}
            on_enter: power = 10
            on_update: Motion.speed = 75 if progress < 0.25 else 0
          Uppercut:
            logic: FollowAnimation
            config: {state: Move.UPPERCUT, trigger: Move.UPPERCUT}
            on_enter: power = 16
            on_update: Motion.speed = 75 if progress < 0.25 else 0
      Hurt:
        logic: FollowAnimation
        config: {state: Move.HURT, trigger: Move.HURT}
        on_enter: [health -= damage, streak += 1]
        on_update: Motion.speed = min(seconds * 500 - 90, 0)
      Down:
        logic: SetTrigger
        config: {lane: Move.FALL}
        on_enter: ["health = max(health - damage, 0)", streak += 1]
        on_update: Motion.speed = min(seconds * 300 - 170, 0)
        on_exit: [falls += 1 if health == 0 else 0, health = health if health > 0 else 100]
    transitions:
      - {from: any, to: Down, when: "damage >= min(health, 16)"}
      - {from: [Free, Combo.*, Hurt], to: Hurt, when: damage > 0}
      - {from: Free, to: Jab, on: attack}
      # The next blow may start from the link marker, and an earlier press waits for that.
      - {from: Jab, to: Cross, on: attack, buffer: 350ms, when: passed_marker(marker=Marker.LINK) or 0.55 <= progress < 0.95}
      - {from: Cross, to: Kick, on: attack, buffer: 350ms, when: passed_marker(marker=Marker.LINK) or 0.6 <= progress < 0.95}
      - {from: Kick, to: Uppercut, on: attack, buffer: 350ms, when: passed_marker(marker=Marker.LINK) or 0.65 <= progress < 0.95}
      - {from: [Combo.*, Hurt], to: Free, when: progress >= 1}
      - {from: Down, to: Free, when: exited_animation(state=Move.RISE)}
