"""The rules of spawning and despawning, on top of the plain interpreter."""

import copy
from itertools import count

import tickwise as tw
from tests.oracle import interpreter, logic
from tests.oracle.calls import FLICKS
from tests.oracle.events import Message
from tests.oracle.layers import LayerTick

MAX_ACTORS = 4


@tw.evaluator
def breed(told: logic.Told, me: tw.Me, random: tw.Random, outbox: tw.Outbox) -> None:
    if random.random() < 0.15:
        outbox.spawn("odd", a=told.a + 1)
    if random.random() < 0.1:
        outbox.spawn("even", b=me.id)
    if random.random() < 0.04:
        outbox.despawn()


class Stopping(LayerTick):
    def why(self, finished):
        return tw.Exit.STOPPED

    def run(self, signals):
        self.moved()
        for activation in self.layer.alive[::-1]:
            self.leave(activation)


class Oracle(interpreter.Oracle):
    def __init__(self, graph, operators, seed, actors, inbox, outbox):
        super().__init__(graph, operators, seed, actors, inbox, outbox)
        self.settings = (graph.tables, self.actors[1].operators, seed), (inbox, outbox)
        self.named = dict(zip(("odd", "even"), self.populations, strict=True))
        self.ids = count(actors + 1)
        self.sky = dict(self.actors[1].shared)

    def run_actors(self, flicks, free):
        """An actor's tick includes its exits, and is dropped if its spawns do not fit."""
        traces, births, leaving = {}, [], []
        room = {name: MAX_ACTORS - len(actors) for name, actors in self.named.items()}
        for population in self.populations:
            before = {actor: copy.copy(vars(actor)) for actor in population}
            for actor in population:
                traces[actor] = actor.tick(flicks, free)
                if "despawn" in traces[actor]:
                    traces[actor] = self.stopped(actor, before[actor], traces[actor], free)
            for name in room:
                asked = [a for a in population for each in _spawns(traces[a]) if each[1] == name]
                for actor in asked[max(room[name], 0) :]:
                    traces[actor] = _dropped(actor, before[actor], tw.RuleError)
            for actor in population:
                for _, name, fields in _spawns(traces[actor]):
                    room[name] -= 1
                    births.append((name, fields))
                leaving += [actor] * ("despawn" in traces[actor])
                traces[actor] = [e for e in traces[actor] if e != "despawn" and not _spawns([e])]
        return traces, births, leaving

    def stopped(self, actor, before, trace, free):
        tick = interpreter.Tick(actor, 0, free)
        values, layers = copy.deepcopy((actor.values, actor.layers))
        try:
            for table, layer in zip(actor.tables.layers, layers, strict=True):
                Stopping(table, layer, tick, copy.deepcopy(values)).run(actor.signals)
        except (ValueError, ZeroDivisionError, IndexError, tw.RuleError) as error:
            return _dropped(actor, before, type(error))
        return trace + tick.trace

    def share(self, name, value):
        super().share(name, value)
        self.sky[name] = value

    def tick(self, dt):
        """What listeners hear. Those that are born already get this tick's broadcasts."""
        free = {name: slots.free() for name, slots in self.leases.items()}
        traces, births, leaving = self.run_actors(round(dt * FLICKS), free)
        in_turn = [a for each in self.populations for a in sorted(each, key=lambda a: a.faulted)]
        everyone, heard = next(iter(self.leases.values())).actors, []
        for actor in leaving:
            del self.actors[actor.id]
            for actors in (*self.populations, everyone):
                actors[:] = [each for each in actors if each is not actor]
        staying = list(self.actors)
        for name, fields in births:
            actor = interpreter.Actor(*self.settings[0], next(self.ids), *self.settings[1])
            actor.values |= fields
            actor.shared = dict(self.sky)
            self.actors[actor.id] = actor
            self.named[name].append(actor)
            everyone.append(actor)
        for actor in in_turn:
            for entry in traces[actor]:
                told = self.publish(entry) if type(entry) is Message else entry
                heard.append((actor.id, *told))
        self.settle_leases(round(dt * FLICKS), staying)
        return heard


def _spawns(trace):
    return [e for e in trace if type(e) is not Message and e != "despawn" and e[0] == "spawn"]


def _dropped(actor, before, error):
    mail, dropped = actor.mail, actor.dropped
    vars(actor).update(before, mail=mail, dropped=dropped, faulted=True)
    actor.values = actor.values | dict.fromkeys(actor.signals, False)
    return [("fault", error.__name__)]
