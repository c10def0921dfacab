"""Push, pop and clear."""

import pytest

import tickwise as tw
from tests.runtime.kit import moves, populate, run
from tickwise import testing

KINDS = ["machine", "tree"]


class Gun(tw.Context):
    shots: int = 0


class Seat(tw.Lease, slots=1, heartbeat="250ms"):
    pass


class Call(tw.Event):
    role: int = 0
    why: int = 0


ENTER, PAUSE, RESUME, EXIT = range(4)


@tw.state
class Volleys:
    class Fired(tw.Memory):
        count: int = 0

    def enter(self, outbox: tw.Outbox) -> None:
        outbox.emit(Call(ENTER))

    def update(self, fired: Fired, gun: tw.Write[Gun], tick: tw.Tick) -> None:
        if fired.count < 3 and tick.seconds > 0.2 * fired.count:
            fired.count += 1
            gun.shots += 1

    def pause(self, outbox: tw.Outbox) -> None:
        outbox.emit(Call(PAUSE))

    def resume(self, outbox: tw.Outbox) -> None:
        outbox.emit(Call(RESUME))

    def exit(self, why: tw.Exit, outbox: tw.Outbox) -> None:
        outbox.emit(Call(EXIT, why.value))


@tw.state
class Sit:
    def enter(self, seat: Seat) -> None:
        seat.claim()

    def update(self, seat: Seat) -> None:
        seat.heartbeat()


def stunnable(kind="machine", attack="{logic: Volleys}", engine="python", logic=(Volleys, Sit)):
    world, crowd = populate(
        f"""
        signals: [stun, quit]
        layers:
          main:
            kind: {kind}
            switch: same_tick
            states: {{Attack: {attack}, Stunned: , Gone: }}
            transitions:
              - {{from: any, to: Stunned, on: stun, push: true}}
              - {{from: Stunned, pop: true, after: 1s}}
              - {{from: Stunned, to: Gone, on: quit, clear: true}}
        """,
        list(logic),
        engine,
        hz=10,
    )
    return world, crowd.spawn()


def story(population):
    """As `moves`, with "|State" for a pause and ">State" for a resumption."""
    heard = moves(population)
    population.on_pause(lambda actor, path: heard.append(f"|{path}"))
    population.on_resume(lambda actor, path: heard.append(f">{path}"))
    return heard


def press(actor, *signals):
    for signal in signals:
        actor.signal(signal)
        actor.world.tick()


def called(actor):
    heard = []
    actor.population.on_event(Call)(lambda _, call: heard.append((call.role, call.why)))
    return heard


@pytest.mark.parametrize(
    ("kind", "engine"), [("machine", "python"), ("tree", "python"), ("machine", "native")]
)
def test_a_stunned_attack_goes_on_where_it_was(kind, engine):
    world, actor = stunnable(kind, engine=engine)
    heard, log = story(actor.population), called(actor)
    run(world, 2)
    press(actor, "stun")
    assert (actor.state(), actor.paused(), actor.context.shots) == ("Stunned", ["Attack"], 2)
    assert not actor.is_in("Attack")
    run(world, 10)
    assert (actor.state(), actor.paused(), actor.seconds()) == ("Attack", [], 0.3)
    assert actor.context.shots == 2
    run(world, 10)
    assert actor.context.shots == 3
    assert heard == ["+Attack", "|Attack", "+Stunned", "-Stunned", ">Attack"]
    assert log == [(ENTER, 0), (PAUSE, 0), (RESUME, 0)]


@pytest.mark.parametrize(
    ("end", "why"),
    [
        (lambda actor: press(actor, "quit"), tw.Exit.INTERRUPTED),
        (tw.Actor.stop, tw.Exit.STOPPED),
        (tw.Actor.restart, tw.Exit.STOPPED),
    ],
)
def test_a_paused_state_exits_as_interrupted_even_if_it_had_run_its_time(end, why):
    world, actor = stunnable(attack="{logic: Volleys, duration: 100ms}")
    run(world, 2)
    press(actor, "stun")
    log = called(actor)
    end(actor)
    assert (log, actor.paused()) == ([(EXIT, why.value)], [])


def test_a_paused_state_keeps_its_lease_with_no_heartbeat_and_gives_it_up_as_it_exits():
    world, actor = stunnable(attack="{logic: Sit}")
    run(world, 2)
    press(actor, "stun")
    run(world, 8)
    assert actor.lease(Seat).held
    press(actor, "quit")
    assert not actor.lease(Seat).held


def menus(kind):
    world, crowd = populate(
        f"""
        signals: [pause, options, audio, back, quit, play, map, zoom, leave, again]
        context: {{left: 0.0}}
        layers:
          main:
            kind: {kind}
            switch: same_tick
            states:
              Game:
                states:
                  Play: {{on_exit: left = seconds}}
                  Map:
              Pause:
              Options:
              Audio:
              Title:
            transitions:
              - {{from: Play, to: Map, on: map, push: true}}
              - {{from: Game.*, to: Pause, on: pause, push: true}}
              - {{from: [Pause, Audio], to: Options, on: options, push: true}}
              - {{from: Options, to: Audio, on: audio, push: true}}
              - {{from: Pause, to: Pause, on: again, push: true}}
              - {{from: Options, to: Audio, on: zoom}}
              - {{from: Map, to: Title, on: leave}}
              - {{from: any, pop: true, on: back}}
              - {{from: any, to: Title, on: quit, clear: true}}
              - {{from: any, to: Play, on: play}}
        """,
        hz=10,
    )
    actor = crowd.spawn()
    world.tick()
    return actor, story(crowd)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("before", "signal", "expected", "paused"),
    [
        ("", "back", "", ""),
        ("", "pause", "|Game.Play |Game +Pause", "Game.Play"),
        ("", "map", "|Game.Play +Game.Map", "Game.Play"),
        ("pause", "back", "-Pause >Game >Game.Play", ""),
        ("pause options audio", "back", "-Audio >Options", "Game.Play Pause"),
        ("map pause", "back", "-Pause >Game >Game.Map", "Game.Play"),
        # Other transitions leave the stack alone.
        ("pause options", "zoom", "-Options +Audio", "Game.Play Pause"),
        ("pause", "again", "-Pause +Pause", "Game.Play"),
        # The newest exits first, and a child before its parent.
        ("map pause options", "quit", "-Options -Pause -Game.Map -Game.Play -Game +Title", ""),
        ("map", "leave", "-Game.Map -Game.Play -Game +Title", ""),
        # A state is in a layer at most once.
        ("pause options", "play", "-Options -Game.Play -Game +Game +Game.Play", "Pause"),
        ("pause options audio", "options", "|Audio -Options +Options", "Game.Play Pause Audio"),
    ],
)
def test_a_stack_of_menus(kind, before, signal, expected, paused):
    actor, heard = menus(kind)
    press(actor, *before.split())
    heard.clear()
    press(actor, signal)
    assert (heard, actor.paused()) == (expected.split(), paused.split())


@pytest.mark.parametrize("kind", KINDS)
def test_a_paused_state_exits_with_its_own_clock(kind):
    actor, _ = menus(kind)
    press(actor, "pause")
    run(actor.world, 5)
    press(actor, "quit")
    assert actor.context.left == 0.2


def test_statements_run_in_the_order_pause_do_enter_and_exit_do_resume():
    def note(digit):
        return f"order = order * 10 + {digit}"

    world, crowd = populate(f"""
        context: {{order: 0}}
        layers:
          main:
            states:
              A: {{on_pause: {note(1)}, on_resume: {note(6)}, on_update: {note(7)}}}
              B: {{on_enter: {note(3)}, on_exit: {note(4)}}}
            transitions:
              - {{from: A, to: B, push: true, when: order < 10, do: {note(2)}}}
              - {{from: B, pop: true, do: {note(5)}}}
    """)
    actor, seen = crowd.spawn(), []
    for _ in range(3):
        world.tick()
        seen.append(actor.context.order)
    assert seen == [712, 7123456, 71234567]


def test_a_tree_that_starts_again_exits_what_is_paused():
    world, crowd = populate("""
        signals: [stun]
        layers:
          main:
            kind: tree
            states: {Rest: {require: not stun}, Work: , Stunned: {duration: 10ms}}
            transitions: [{from: Work, to: Stunned, on: stun, push: true}]
    """)
    heard = story(crowd)
    press(crowd.spawn(), "stun")
    world.tick()
    assert heard == ["+Work", "|Work", "+Stunned", "-Stunned", "-Work", "+Rest"]


def test_the_row_does_not_grow_with_the_states_that_can_be_interrupted():
    def size(count):
        states = "".join(f"S{n}: {{logic: Volleys}}, " for n in range(count))
        steps = "".join(f"{{from: S{n - 1}, to: S{n}, after: 1s}}, " for n in range(1, count))
        stun = "{from: any, to: X, after: 2s, push: true}, {from: X, pop: true}"
        text = f"layers: {{main: {{states: {{{states}X: }}, transitions: [{steps}{stun}]}}}}"
        return populate(text, Volleys)[1].row_size

    assert size(2) == size(40)


@tw.state
class Helped:
    def update(self, gun: tw.Write[Gun]) -> None:
        gun.shots += self.pause(1)

    def pause(self, amount):
        return amount


def test_a_helper_called_pause_is_a_callback_only_where_states_are_paused():
    world, crowd = populate("layers: {main: {states: {A: {logic: Helped}}}}", Helped)
    actor = crowd.spawn()
    world.tick()
    assert actor.context.shots == 1
    with pytest.raises(tw.CompileError, match='"amount" of Helped has no annotation'):
        stunnable(attack="{logic: Helped}", logic=[Helped])


def test_logic_may_have_only_pause_and_resume():
    @tw.state
    class Hush:
        def pause(self, gun: tw.Write[Gun]) -> None:
            gun.shots = 5

    _, actor = stunnable(attack="{logic: Hush}", logic=[Hush])
    press(actor, "stun")
    assert actor.context.shots == 5


def test_the_testing_tools_know_of_paused_states():
    actor, _ = menus("machine")
    press(actor, "pause")
    with testing.Lifetimes(actor.population) as lifetimes:
        press(actor, "options")
        testing.assert_paused(actor, ["Play", "Pause"])
        with pytest.raises(AssertionError, match=r"has Game\.Play, Pause paused .*, not nothing"):
            testing.assert_paused(actor, [])
        press(actor, "audio")
        lifetimes.assert_balanced()
        with pytest.raises(AssertionError, match=r"entered Options in tick 3, and has it paused"):
            lifetimes.assert_all_exited()
        actor.despawn()
        lifetimes.assert_all_exited()
