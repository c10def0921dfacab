"""Logic for generated graphs. It reports each call as an event, which either engine can do."""

import tickwise as tw

ENTER, UPDATE, EXIT = 1, 2, 4


class Told(tw.Intent):
    a: int = 0
    b: float = 0.0


class Flags(tw.Signals):
    s0: bool = False
    s1: bool = False


class Counters(tw.Context):
    c0: int = 0
    c1: int = 0
    c2: int = 0


class Seen(tw.Context):
    speed_seen: int = 0
    lanes_seen: tw.Array[int] = tw.array([0, 0])


class Move(tw.Operation):
    speed: int = -1
    lanes: tw.Array[int] = tw.array([-1, -1])


class Mark(tw.Event):
    tag: int = 0
    phase: int = 0
    value: float = 0.0


class Notes(tw.Memory):
    count: int = 3


def write(move, tag, phase, phases):
    if phases & phase:
        move.speed = tag * 10 + phase
        move.lanes[tag % 2] = tag * 10 + phase


@tw.state
class Probe:
    tag: int = 0
    phases: int = 0

    def enter(self, notes: Notes, move: Move, outbox: tw.Outbox, flags: Flags) -> None:
        outbox.emit(Mark(self.tag, ENTER, notes.count + 100 * flags.s0))
        write(move, self.tag, ENTER, self.phases)

    def update(self, notes: Notes, move: Move, outbox: tw.Outbox, tick: tw.Tick) -> None:
        notes.count += 1
        outbox.emit(Mark(tag=self.tag, phase=UPDATE, value=tick.seconds))
        write(move, self.tag, UPDATE, self.phases)

    def exit(self, notes: Notes, move: Move, outbox: tw.Outbox, why: tw.Exit) -> None:
        outbox.emit(Mark(self.tag, EXIT, notes.count * 10 + why.value))
        write(move, self.tag, EXIT, self.phases)


@tw.state
def creep(progress: tw.Progress, tick: tw.Tick, rate: float = 1.0) -> None:
    progress.value = min(1.0, progress.value + rate * tick.dt)


@tw.state
def roll(random: tw.Random, move: Move) -> None:
    move.speed = random.randint(1000, 1009)


@tw.state
def shout(flags: tw.Write[Flags], told: Told) -> None:
    if told.a == 1:
        flags.s1 = True


@tw.state
class Fragile:
    phases: int = UPDATE

    def enter(self, told: Told) -> None:
        self.snap(told, ENTER)

    def update(self, told: Told) -> None:
        self.snap(told, UPDATE)

    def exit(self, told: Told) -> None:
        self.snap(told, EXIT)

    def snap(self, told, phase):
        if told.a == 4 and self.phases & phase:
            raise ValueError("snapped")


@tw.task
class Job:
    tag: int = 0
    updates: int = 1
    fails: bool = False

    def enter(self, outbox: tw.Outbox):
        outbox.emit(Mark(self.tag, ENTER))
        if self.updates == 0:
            return tw.FAILED if self.fails else tw.SUCCEEDED
        return None

    def update(self, notes: Notes, outbox: tw.Outbox):
        notes.count += 1
        outbox.emit(Mark(self.tag, UPDATE, notes.count))
        if notes.count - 3 == self.updates:
            return tw.FAILED if self.fails else tw.SUCCEEDED
        return None

    def exit(self, outbox: tw.Outbox, why: tw.Exit) -> None:
        outbox.emit(Mark(self.tag, EXIT, why.value))


@tw.condition
def adds_up(counters: Counters, told: Told, flags: Flags, to: int = 0) -> bool:
    return (counters.c0 + counters.c1 + counters.c2 + told.a + flags.s1) % 3 == to


@tw.evaluator
def watch(notes: Notes, outbox: tw.Outbox) -> None:
    notes.count += 1
    outbox.emit(Mark(-1, UPDATE, notes.count))


@tw.operator
def record(move: Move, seen: tw.Write[Seen]) -> None:
    seen.speed_seen = move.speed
    for lane in range(len(move.lanes)):
        seen.lanes_seen[lane] = move.lanes[lane]
