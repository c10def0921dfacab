"""The player's jump buffer and physics. Lengths are pixels, and y grows downwards."""

import tickwise as tw

GRAVITY = 1500.0


class Buttons(tw.Signals):
    jump: bool


class Buffer(tw.Context):
    buffered: float = 0.0


class Body(tw.Context):
    x: float = 0.0
    y: float = 0.0
    rise: float = 0.0
    grounded: bool = True


class Move(tw.Operation):
    speed: float = 0.0
    launch: float = 0.0


class Ledges(tw.Shared):
    left: tw.Array[float] = tw.array()
    right: tw.Array[float] = tw.array()
    top: tw.Array[float] = tw.array()


@tw.evaluator
def buffer_jump(buttons: Buttons, buffer: tw.Write[Buffer], tick: tw.Tick, keep: float) -> None:
    """Remembers a press for `keep` seconds, so that one just before landing is not lost."""
    buffer.buffered = keep if buttons.jump else max(0.0, buffer.buffered - tick.dt)


@tw.operator
def physics(move: Move, ledges: Ledges, body: tw.Write[Body], tick: tw.Tick) -> None:
    body.rise = move.launch if move.launch > 0 else body.rise - GRAVITY * tick.dt
    body.x += move.speed * tick.dt
    above = body.y
    body.y -= body.rise * tick.dt
    body.grounded = False
    for i in range(len(ledges.top)):
        if ledges.left[i] <= body.x <= ledges.right[i] and above <= ledges.top[i] <= body.y:
            body.y, body.rise, body.grounded = ledges.top[i], 0.0, True
