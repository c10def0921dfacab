# A flying creature that finds a spot, lands, rests and leaves. Its logic is tickwise.perch.logic.
tickwise: 1
name: Perch

intents:
  errand: {type: Order, default: Order.NONE, reduce: last}
  errand_slot: {type: int, default: -1, reduce: last}
  power: {type: Order, default: Order.NONE, reduce: last}
signals: [released]
events:
  - {event: Errand, intent: errand, field: order}
  - {event: Errand, intent: errand_slot, field: slot}
  - {event: Power, intent: power, field: order}
  - {event: Release, signal: released}

layers:
  perch:
    initial: FreeFlight
    evaluators: [obey, heed_waves]
    states:
      Disabled:
        # A request (-2 is none) is forgotten, unless it comes with the command to enable.
        on_update: ["request = request if power == Order.ENABLE else -2", roam_left = -1]
      FreeFlight: {logic: roam, on_enter: slot = -1}
      Selecting: {logic: select_slot}
      # The lease belongs to this state, so every way out of it gives the slot back.
      Claimed:
        logic: HoldSlot
        states:
          Planning: {logic: plan_approach, on_enter: attempt = 0}
          Approaching: {logic: Approach}
          Touchdown: {logic: TouchDown}
          Perched: {logic: Rest}
          TakingOff: {logic: take_off, on_enter: attempt = 0}
      AbortRecovery: {logic: steer_clear, on_enter: attempt = 0}
      InterventionRequired: {logic: hold_still}
    transitions:
      - {from: any, to: Disabled, when: power == Order.DISABLE}
      - {from: Disabled, to: FreeFlight, when: power == Order.ENABLE}

      - from: FreeFlight
        to: Selecting
        when: request != -2 or (auto_land and roam_left == 0 and not cancelled)
      - from: [Selecting, Planning]
        to: FreeFlight
        on: [cancelled, lost, thwarted]
        do:
          - emit(Failed(reason=reason, slot=slot))
          - roam_left = max(roam_left, cooldown)
          - failed_slot = slot
      - {from: Selecting, to: Planning, on: done, do: bound = true}
      - {from: Planning, to: Approaching, on: done}

      - from: Approaching
        to: AbortRecovery
        on: [cancelled, lost, thwarted]
        do: ["emit(Failed(reason=reason, slot=slot))", failed_slot = slot]
      - {from: Approaching, to: Touchdown, on: done}

      - from: Touchdown
        to: TakingOff
        when: not occupying and (cancelled or lost or thwarted)
        do: ["emit(Failed(reason=reason, slot=slot))", bound = false]
      - {from: [Touchdown, Perched], to: TakingOff, on: [recalled, lost, thwarted], do: bound = false}
      - from: Touchdown
        to: Perched
        on: done
        when: not occupying
        do: [occupying = true, failed_slot = -1, emit(Landed(slot=slot))]
      - {from: Touchdown, to: Perched, on: done}
      - {from: Perched, to: TakingOff, when: dwell_left == 0, do: bound = false}

      - {from: TakingOff, to: FreeFlight, on: done}
      - from: TakingOff
        to: AbortRecovery
        on: thwarted
        when: lost
        do: emit(Failed(reason=Reason.BLOCKED, slot=slot))
      # With no way out it keeps the slot, settles again, and tries later.
      - from: TakingOff
        to: Touchdown
        on: thwarted
        do: ["emit(Failed(reason=Reason.BLOCKED, slot=slot))", dwell_left = cooldown, bound = true]

      - {from: AbortRecovery, to: FreeFlight, on: done}
      - from: AbortRecovery
        to: InterventionRequired
        on: thwarted
        do: emit(Failed(reason=Reason.TRAPPED, slot=slot))
      - {from: InterventionRequired, to: FreeFlight, on: released}
