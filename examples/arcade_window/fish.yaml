tickwise: 1
name: Fish

intents:
  danger: 1000.0

layers:
  mood:
    states:
      Drift: {on_update: Swim.speed = 30}
      Flee: {on_update: [Swim.speed = 260, Swim.away = true]}
      Rest:
    transitions:
      - {from: [Drift, Rest], to: Flee, when: danger < 80}
      - {from: Flee, to: Rest, when: danger > 180}
      - {from: Rest, to: Drift, after: 1s}
