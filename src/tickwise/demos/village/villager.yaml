tickwise: 1
name: Villager

parameters:
  brave: false
  home: {type: Vec2, default: [0, 0]}

layers:
  mind:
    kind: tree
    evaluators: [sense]
    states:
      Life:
        select: utility
        states:
          Idle:
            score: 0.25 + tiredness
            select: fallback
            states:
              Rest:
                require: [bench >= 0, tiredness > 0.45]
                select: sequence
                # The bench is held for as long as Rest is active, however that ends.
                tasks:
                  - {logic: hold, config: {lease: Bench, slot: $bench}, background: true}
                states:
                  Approach: {tasks: [walk_to_bench]}
                  Sit: {tasks: [Sit]}
              Loiter:
                select: sequence
                states:
                  Stroll: {tasks: [Stroll]}
                  Stand:
                    tasks:
                      - {logic: wait, config: {seconds: 1.5s, spread: 1s}}
          Patrol:
            score: 0.2 + restlessness
            tasks:
              - {logic: CarryLantern, background: true}
              - WalkRound
          Alert:
            require: threatened
            score: 2
            select: sequence
            states:
              Startle: {duration: 400ms}
              Flee:
                tasks:
                  - {logic: go_to, config: {goal: $home, speed: 135.0}}
              Hide: {tasks: [Hide]}
          Combat:
            require: [threatened, brave]
            score: 3
            select: sequence
            repeat: true
            states:
              Charge: {tasks: [charge]}
              Strike: {tasks: [Strike]}
          Disabled:
            require: health <= 0
            score: 4
            duration: 6s
            on_exit: health = 2
    transitions:
      - {from: any, to: Disabled, when: health <= 0, priority: 1}
      - {from: [Idle, Patrol], to: Life, when: threatened}
      - {from: [Alert, Combat], to: Life, when: wolf_distance > 900}
      - {from: Disabled, to: Idle, on: succeeded}
      - {from: Life, to: Life, on: completed}
