tickwise: 1
name: Flow
signals: [button, pause, go]
context: {lives: 2, score: 0}
layers:
  game:
    switch: same_tick
    states:
      Splash:
      Ready: {on_enter: [lives = 2, score = 0]}
      Countdown: {logic: Countdown, config: {duration: 0.1}}
      Main: {on_update: score += 1}
      Pause: {logic: Pause}
      GameOver: {on_enter: emit(over)}
    transitions:
      - {from: Splash, to: Ready, after: 100ms}
      - {from: Ready, to: Countdown, on: button}
      - {from: Countdown, to: Main, on: go}
      - {from: Main, to: Pause, on: pause}
      - {from: Pause, to: Main, when: {any: [pause, button]}}
      - {from: Main, to: Countdown, when: [score % 6 == 5, lives > 1], do: lives -= 1}
      - {from: Main, to: GameOver, when: score > 8}
      - {from: GameOver, to: Ready, on: button, after: 50ms}
