tickwise: 1
name: Combo

# What the game tells the actor. The default gives the type.
intents:
  steer: 0.0
signals: [attack]

layers:
  locomotion:
    states:
      Idle:
      Walk:
    transitions:
      - {from: Idle, to: Walk, when: steer != 0}
      - {from: Walk, to: Idle, when: steer == 0}

  weapon:
    states:
      Ready:
      Swing:
        states:
          Step1: {duration: 0.5s}
          Step2: {duration: 0.6s}
          Step3: {duration: 0.7s}
          Step4: {duration: 0.8s}
    transitions:
      - {from: Ready, to: Step1, on: attack}
      # An attack leads on to the next step only inside the window.
      - {from: Step1, to: Step2, on: attack, window: {progress: [0.4, 0.8]}}
      - {from: Step2, to: Step3, on: attack, window: {progress: [0.4, 0.8]}}
      - {from: Step3, to: Step4, on: attack, window: {progress: [0.4, 0.8]}}
      - {from: Swing.*, to: Ready, when: progress >= 1}
