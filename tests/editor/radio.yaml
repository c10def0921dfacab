tickwise: 1
name: Radio
signals: [power, band]
context: {volume: 3}
layers:
  main:
    kind: chart
    states:
      Standby: {defer: mute}
      Playing:
        parallel: true
        states:
          Resume: {history: deep}
          Band:
            states:
              FM:
              AM:
          Sound:
            states:
              Audible:
              Muted:
                on_enter:
                  - |
                    if volume > 5:
                      volume = 5
      Broken: {final: true}
    transitions:
      - {from: Standby, to: Resume, on: power}
      - {from: Standby, to: [AM, Muted], on: alarm}
      - {from: Playing, to: Standby, on: power}
      - {from: Playing, to: Broken, on: drop}
      - {from: FM, to: AM, on: band, do: raise mute}
      - {from: Band, to: FM, on: reset, internal: true}
      - {from: Audible, to: Muted, on: mute}
      - {from: Audible, on: louder, when: volume < 10, do: volume += 1}
