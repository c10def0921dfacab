tickwise: 1
name: Courier

intents:
  goal: -1
signals: [recall]

layers:
  errand:
    kind: tree
    states:
      Idle:
      Plan: {tasks: [{logic: FindPath, config: {to: $goal}}]}
      Walk: {tasks: [follow_path]}
      Lost: {duration: 1s}
    transitions:
      - {from: any, to: Idle, on: recall}
      - {from: Idle, to: Plan, when: goal >= 0 and goal != cell}
      - {from: Plan, to: Walk, on: succeeded}
      - {from: Plan, to: Lost, on: failed}
      - {from: [Walk, Lost], to: Idle, on: completed}
