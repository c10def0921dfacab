tickwise: 1
name: Match
intents:
  creeps: 0
  earned: {default: 0, reduce: sum}
  lost: {default: 0, reduce: sum}
context: {gold: 100, lives: 5, wave: 0, waiting: 0}
events:
  - {event: Gone, intent: earned, field: bounty}
  - {event: Gone, intent: lost, field: lives}
layers:
  main:
    states:
      Playing:
        on_update: [gold += earned, lives -= lost]
        states:
          Rest:
          Send: {on_enter: [waiting -= 1, emit(Release(hp=wave * 3))]}
          Fight:
      GameOver:
    transitions:
      - {from: Playing.*, to: GameOver, when: lives <= 0}
      - {from: Rest, to: Send, after: 3s, do: [wave += 1, waiting = 4 + wave * 2]}
      - {from: Send, to: Send, after: 700ms, when: waiting > 0}
      - {from: Send, to: Fight, after: 700ms}
      - {from: Fight, to: Rest, when: creeps == 0}
