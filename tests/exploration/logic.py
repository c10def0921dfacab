import tickwise as tw


class Pay(tw.Event):
    amount: int = 0


class Keys(tw.Intent):
    held: bool = False


class Tally(tw.Context):
    m: int = 0


class Sky(tw.Shared):
    night: bool = False


async def pause_for_key(keys: Keys) -> None:
    with tw.move_on_after(0.3):
        await tw.until(lambda: keys.held)


@tw.state
async def pulse(tally: tw.Write[Tally], beat: float = 0.25) -> None:
    while True:
        await tw.wait(beat)
        tally.m = (tally.m + 1) % 3


@tw.state
async def listen(keys: Keys, tally: tw.Write[Tally], beat: float = 0.25) -> None:
    await tw.until(lambda: keys.held)
    with tw.move_on_after(beat * 3) as limit:
        await tw.until(lambda: not keys.held)
        await tw.wait(beat)
        await pause_for_key(keys)
    tally.m = 1 if limit.expired else 2


@tw.state
async def listen_on(keys: Keys, tally: tw.Write[Tally], beat: float = 0.25) -> None:
    await tw.wait(beat)
    with tw.move_on_after(0.45):
        async for dt in tw.during(beat):
            tally.m = 2 if dt < 0.09 else int(keys.held)
