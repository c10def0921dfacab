"""Logic for generated graphs. It reports each call as an event, which either engine can do."""

from typing import NamedTuple

import tickwise as tw

ENTER, UPDATE, EXIT = 1, 2, 4
PAUSE, RESUME = 8, 9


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


class Ping(tw.Event):
    amount: int = 1


class Noise(tw.Event, lossy=True):
    amount: int = 1


class Pair(tw.Event):
    both: tw.Array[int] = tw.array([0, 0])


class Load(NamedTuple):
    weight: int = 1
    at: tw.Vec2 = tw.Vec2(0, 0)
    label: str = "empty"


class Haul(tw.Event):
    load: Load
    by: str = "nobody"


class Sky(tw.Shared):
    night: bool = False
    winds: tw.Array[int] = tw.array([1, 2])


class Bench(tw.Lease, slots=2, heartbeat="250ms"):
    pass


class Desk(tw.Lease, slots=3):
    pass


class Jump(tw.Operation, discrete=True):
    height: int = 0


class Legs(tw.Context):
    legs: int = 0


class Lens(tw.Context):
    lens: int = 0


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

    def pause(self, notes: Notes, move: Move, outbox: tw.Outbox, tick: tw.Tick) -> None:
        outbox.emit(Mark(self.tag, PAUSE, notes.count + tick.seconds))
        write(move, self.tag, EXIT, self.phases)

    def resume(self, notes: Notes, move: Move, outbox: tw.Outbox, tick: tw.Tick) -> None:
        outbox.emit(Mark(self.tag, RESUME, notes.count + tick.seconds))
        write(move, self.tag, ENTER, self.phases)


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

    def pause(self, outbox: tw.Outbox) -> None:
        outbox.emit(Mark(self.tag, PAUSE))

    def resume(self, notes: Notes, outbox: tw.Outbox) -> None:
        outbox.emit(Mark(self.tag, RESUME, notes.count))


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


@tw.state
class Talk:
    """Sends to actor `to`, which may not exist. At 0 it sends to itself, and at -1 to all."""

    to: int = 0
    event: int = 0
    phases: int = UPDATE

    def enter(self, outbox: tw.Outbox, told: Told, me: tw.Me) -> None:
        self.say(outbox, told.a + me.id, ENTER)

    def update(self, outbox: tw.Outbox, told: Told, me: tw.Me) -> None:
        self.say(outbox, told.a + me.id, UPDATE)

    def exit(self, outbox: tw.Outbox, told: Told, me: tw.Me) -> None:
        self.say(outbox, told.a + me.id, EXIT)

    def say(self, outbox, amount, phase):
        if not self.phases & phase:
            return
        if self.event == 0:
            post(outbox, self.to, Ping(amount))
        elif self.event == 1:
            post(outbox, self.to, Noise(amount))
        else:
            post(outbox, self.to, Pair((amount, 5 - amount)))


def post(outbox, to, event):
    if to == 0:
        outbox.emit(event)
    elif to == -1:
        outbox.broadcast(event)
    else:
        outbox.send(to, event)


@tw.state
def hear(pings: tw.Inbox[Ping], noises: tw.Inbox[Noise], outbox: tw.Outbox) -> None:
    total = len(noises)
    for ping in pings:
        total = total * 3 + ping.amount + ping.sender
    if pings or noises:
        outbox.emit(Mark(-6, total))


@tw.condition
def tally(counters: Counters, told: Told, scale: float = 1.0) -> float:
    return (counters.c0 % 4 + told.a) * scale


@tw.adapter
def signed(event: Ping) -> int:
    return event.amount + 10 * event.sender + 100 * (event.sequence % 7)


@tw.reducer
def in_order(a: int, b: int) -> int:
    return (a * 3 + b) % 1009


@tw.state
class UseBench:
    slot: int = -1
    priority: int = 0
    claims: int = ENTER
    releases: int = 0
    beats: bool = False

    def enter(self, lease: Bench, outbox: tw.Outbox, told: Told) -> None:
        self.use(lease, outbox, told, ENTER)

    def update(self, lease: Bench, outbox: tw.Outbox, told: Told) -> None:
        self.use(lease, outbox, told, UPDATE)

    def exit(self, lease: Bench, outbox: tw.Outbox, told: Told) -> None:
        self.use(lease, outbox, told, EXIT)

    def use(self, lease, outbox, told, phase):
        """Reports what it sees, and then acts as its config and the intents say."""
        free = int(lease.is_free(0)) + 2 * int(lease.is_free(1)) + 4 * int(lease.is_free(2))
        seen = int(lease.held) + 2 * int(lease.refused) + 10 * (lease.slot + 1) + 100 * free
        outbox.emit(Mark(-4, seen, lease.token))
        if self.claims & phase and (phase != UPDATE or told.a < 2):
            lease.claim(self.slot, self.priority * told.a)
        if self.releases & phase and told.a >= 2:
            lease.release(lease.token + told.a - 3 if told.a > 2 else 0)
        if self.beats and told.b > 0:
            lease.heartbeat(lease.token + int(told.b == 1))


@tw.state
class UseDesk(UseBench):
    def enter(self, lease: Desk, outbox: tw.Outbox, told: Told) -> None:
        self.use(lease, outbox, told, ENTER)

    def update(self, lease: Desk, outbox: tw.Outbox, told: Told) -> None:
        self.use(lease, outbox, told, UPDATE)

    def exit(self, lease: Desk, outbox: tw.Outbox, told: Told) -> None:
        self.use(lease, outbox, told, EXIT)


@tw.condition
def is_seated(bench: Bench) -> bool:
    return bench.held


def stir(total, number):
    return (total * 7 + number) % 1009


@tw.operator(claims=["legs"])
def walk(move: Move, body: tw.Write[Legs], outbox: tw.Outbox) -> None:
    body.legs = stir(body.legs, move.speed)
    outbox.emit(Mark(-5, 1, body.legs))


@tw.operator(claims=["legs", "lens"], priority=1)
def leap(jump: Jump, body: tw.Write[Legs], camera: tw.Write[Lens]) -> None:
    body.legs = stir(body.legs, jump.height)
    camera.lens = stir(camera.lens, jump.sequence)


@tw.operator(claims=["lens"])
def pan(camera: tw.Write[Lens], flags: tw.Write[Flags], outbox: tw.Outbox) -> None:
    camera.lens = stir(camera.lens, 3)
    if camera.lens % 4 == 0:
        flags.s0 = True
        outbox.broadcast(Noise(2))


@tw.operator(claims=["lens"], priority=2)
class Zoom:
    def wants(self, told: Told) -> bool:
        return told.a == 2

    def update(self, jump: Jump, camera: tw.Write[Lens]) -> None:
        camera.lens = stir(camera.lens, 100 + jump.sequence)


@tw.operator(claims=["legs"], priority=1)
class Ride:
    def wants(self, told: Told) -> bool:
        return told.b > 0.4

    def update(self, actor: tw.Actor, body: tw.Write[Legs], outbox: tw.Outbox) -> None:
        body.legs = stir(body.legs, actor.id)
        outbox.emit(Mark(-5, 2, body.legs))


@tw.operator(claims=["legs", "lens"], batch=True)
def march(move: Move, jump: Jump, body: tw.Write[Legs], camera: tw.Write[Lens]) -> None:
    body.legs = stir(body.legs, jump.height + jump.sequence)
    camera.lens = stir(camera.lens, move.speed)


class Note(NamedTuple):
    text: str = "blank"
    at: tw.Vec2 = tw.Vec2()
    count: int = 0


class Whereabouts(tw.Context):
    at: tw.Vec2 = tw.Vec2(1, 0)
    path: tw.List[tw.Vec2] = tw.up_to(3)
    note: Note


class Diary(tw.Memory):
    entries: tw.List[Note] = tw.up_to(2, [Note("first")])
    origin: tw.Vec2 = tw.Vec2(0, 1)


class Picture(tw.Operation):
    aim: tw.Vec2 = tw.Vec2(9, 9)
    title: str = "untitled"
    dots: tw.List[int] = tw.up_to(32)


class Pictured(tw.Context):
    aim_seen: tw.Vec2
    title_seen: str
    dots_seen: tw.List[int] = tw.up_to(32)


class Letter(tw.Event, lossy=True):
    at: tw.Vec2
    words: tw.List[str] = tw.up_to(2, ["dear"])
    note: Note


class WithValues:
    phases: int = UPDATE
    by: tw.Vec2 = tw.Vec2()
    text: str = ""


@tw.state
class Roam(WithValues):
    def enter(self, body: tw.Write[Whereabouts], diary: Diary) -> None:
        diary.origin += body.at

    def update(self, body: tw.Write[Whereabouts], diary: Diary, told: Told) -> None:
        body.at = (body.at + self.by * 0.25 - diary.origin / 8).clamp_length(5)
        if len(body.path) == 3 and told.a != 3:
            body.path.pop(told.a % 3)
        body.path.insert(told.a - 1, body.at)
        diary.entries[-1] = Note(self.text, body.at, diary.entries[0].count + 1)

    def exit(self, body: tw.Write[Whereabouts], diary: Diary) -> None:
        body.note = diary.entries.pop()


@tw.state
class Draw(WithValues):
    def enter(self, picture: Picture, body: Whereabouts) -> None:
        self.draw(picture, body, ENTER)

    def update(self, picture: Picture, body: Whereabouts) -> None:
        self.draw(picture, body, UPDATE)

    def exit(self, picture: Picture, body: Whereabouts) -> None:
        self.draw(picture, body, EXIT)

    def draw(self, picture, body, phase):
        if self.phases & phase:
            picture.aim, picture.title = (self.by.y, body.at.x), self.text
            picture.dots.append(10 * len(body.path) + phase)
        elif phase == EXIT:
            picture.dots = [-1]


@tw.state
class Post(WithValues):
    def update(self, outbox: tw.Outbox, body: Whereabouts, diary: Diary) -> None:
        diary.origin = diary.origin.rotated(1)
        words = (self.text, diary.entries[0].text)
        outbox.broadcast(Letter(diary.origin + self.by, words, body.note))


@tw.operator
def record_picture(picture: Picture, seen: tw.Write[Pictured]) -> None:
    seen.aim_seen, seen.title_seen, seen.dots_seen = picture.aim, picture.title, picture.dots


async def beats(outbox, tag, count):
    for n in range(count):
        outbox.emit(Mark(tag, UPDATE, n))
        await tw.wait(0.11)
    return count


@tw.task
async def routine(told: Told, outbox: tw.Outbox, tag: int = 0, turns: int = 1):
    done = 0
    try:
        for _ in range(turns):
            with tw.move_on_after(0.3) as limit:
                done += await beats(outbox, tag, told.a)
                await tw.until(lambda: told.b > 0.4)
            done += 10 * limit.expired
            await tw.next_tick()
    finally:
        outbox.emit(Mark(tag, EXIT, done))
    return tw.FAILED if told.a == 3 else None


@tw.state
async def listen(told: Told, outbox: tw.Outbox, tag: int = 0):
    while True:
        ping = await tw.receive(Ping)
        await tw.wait(told.b - 0.2)
        outbox.emit(Mark(tag, ping.sender, ping.amount))


class Spot(tw.Context, position="spot", wrap=(6, None)):
    spot: tw.Vec2


class Company(tw.Context):
    mate: tw.ActorId
    crowd: int = 0


@tw.evaluator
def look_around(
    me: Spot, spots: tw.Others[Spot], told: Told, company: tw.Write[Company], outbox: tw.Outbox
) -> None:
    company.mate, company.crowd = spots.nearest(me.spot, 2.5), len(spots)
    for other in spots.near(me.spot, 1.0 + told.a):
        company.crowd += other.id + int(4 * abs(spots.offset(me.spot, other.spot).x))
    if told.a in spots:
        company.crowd += int(4 * spots[told.a].spot.y)
    if told.a == 2 and len(spots) < 8:
        company.crowd += outbox.send_all(spots, Noise(company.crowd % 3))


@tw.condition
def is_crowded(me: Spot, spots: tw.Others[Spot], reach: float) -> bool:
    return len(spots.near(me.spot, reach)) > 1
