tickwise: 1
name: Flow

intents:
  focused: true
signals: [pause, back, start, go, died, retry]
context:
  pause_when_away: true

layers:
  game:
    switch: same_tick
    states:
      Splash: {logic: Splash}
      Ready: {logic: Ready}
      Countdown: {logic: Countdown, config: {duration: 3.0}, on_resume: screen = Screen.COUNTDOWN}
      Main: {logic: Main, config: {first_speed: 460.0, top_speed: 900.0, speed_up: 8.0}}
      Pause: {logic: Pause}
      GameOver: {logic: GameOver}
    transitions:
      - {from: Splash, to: Ready, after: 2s}
      - {from: Ready, to: Countdown, on: start}
      - {from: Countdown, to: Main, on: go}
      - {from: Main, to: GameOver, on: died}
      - {from: [Countdown, Main], to: Pause, when: pause or (pause_when_away and not focused), push: true}
      - {from: Pause, pop: true, on: [pause, button], when: focused}
      - {from: Pause, to: Main, on: [pause, button], when: focused, clear: true}  # for saves of 0.1.0
      - {from: Pause, to: Ready, on: back, clear: true}
      - {from: GameOver, to: Countdown, on: retry, after: 600ms}
      - from: GameOver
        to: Ready
        rules:
          - {when: back}
          - {when: seconds >= 15}
