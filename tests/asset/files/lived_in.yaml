# A file as people write them: every style at once.
---
tickwise: 1   # the format
name: 'Lived in'

intents:
    # metres
    distance: 100.0   # far away
    "alert": false
context: { hp: 3 ,  rage: {type: float, default: 0x10} }
signals:
- hit     # from the physics
- attack

subtrees:
    Flee:
        parameters: {pace: 1.0}
        states:
            Run: {tasks: [{logic: run, config: {speed: $pace}}]}
            Hide: ~

layers:
    # Feet first.
    locomotion:   # the legs
        initial: Calm
        states:
            Stunned: null  # seeing stars

            # Nothing is wrong.
            Calm:
                states:
                    Idle:
                    # Up and down.
                    Patrol: &walker
                        logic: walk   # in logic.py
                        config: &slow {speed: 1.50}
                    # Sleep:

            Alert:
                states:
                    Search:
                        <<: *walker
                        duration: 3 s
                    Idle: {logic: walk, config: *slow}
                    Écoute: *walker
        transitions:
        # Always first.
        - from: any
          to: Stunned   # ouch
          on: hit
        -   from: [Calm.Idle, Patrol]
            to: "Search"
            when: >-
                distance < 20
                and hp > 0

        - {from: Alert.*,   to: Calm.Idle,
           after: 2s}   # give up
        - from: Stunned
          to: Alert.Idle
          do:
            - hp -= 1   # it hurts
            - |
              rage += 1
        - {from: Stunned, to: Alert.Idle, when: {any: [hp < 1, 'rage > 2']}}

    brain:
        kind: tree
        states: {Think: , Escape: {link: Flee, config: {pace: 2}}, 12: {id: 007}}
        transitions: [
            {from: Think, to: next},
            {from: 12, to: failed}
        ]

layout:
    version: 1
    layers:
        locomotion:
            Calm: [0, 0]   # the origin
            Calm.Idle: [10, 20]
# The end.
