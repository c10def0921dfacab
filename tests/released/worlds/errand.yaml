tickwise: 1
name: Errand
layers:
  errand:
    kind: tree
    states:
      Go: {duration: 40ms}
      Return: {duration: 40ms}
    transitions:
      - {from: Go, to: next, on: succeeded}
      - {from: Return, to: failed, on: succeeded}
