"""Adds vectors, records, lists and text to the expressions and statements of a generated asset."""

from tests.oracle.timed_graphs import below

# Each layer has fields of its own to write, where # is its number. It reads those of any layer.
FIELDS = {
    "pos#": {"type": "Vec2", "default": [1, 0]},
    "way#": {"type": "Vec2", "up_to": 3},
    "word#": {"type": "str", "default": "calm"},
    "load#": {"type": "Load"},
}
STATEMENTS = [
    "pos# += (b, a - 1)",
    "pos# = pos@.move_towards((a, 2), 0.75).rotated(b)",
    "pos# = (-pos@ / 2).clamp_length(2) if a > 0 else way@[-1] if way@ else (3, 3)",
    "way#.append(pos@)",
    "way#.insert(0, (a, b))",
    "way# = way@ if a > 0 else way#",
    "way# = [pos#, (0, random())]",
    "way#.pop(0)",
    "way#.clear()",
    "word# = 'wary' if a > 1 else load@.label",
    "load# = Load(load@.weight + a, pos@, word@)",
    "emit(Haul(load@, by=word#))",
]
CONDITIONS = [
    "pos@.x > 1",
    "pos@[1] <= b",
    "pos@.distance_to(pos#) < 1",
    "pos@.normalized().dot((0, 1)) > 0",
    "way@",
    "len(way@) == 2",
    "pos# in way@",
    "word@ == 'wary'",
    "word@ not in ('calm', '')",
    "load@.weight % 2 == 1",
    "load@.at.x >= 1",
    "load@ != load#",
]


class Values:
    def __init__(self, graphs):
        self.maybe, self.pick = graphs.maybe, graphs.pick

    def add_to(self, asset):
        self.numbers = [str(number) for number in range(len(asset["layers"]))]
        for number, layer in zip(self.numbers, asset["layers"].values(), strict=True):
            asset["context"] |= {name.replace("#", number): kind for name, kind in FIELDS.items()}
            states = {name: state for name, state, _ in below(layer)}
            for state in states.values():
                for key in ("on_update", "on_exit"):
                    if self.maybe(0.4):
                        state[key] = self.one_of(STATEMENTS, number)
            for transition in layer["transitions"]:
                if self.maybe(0.35):
                    transition["when"] = self.one_of(CONDITIONS, number)
                elif self.maybe(0.3) and transition.get("to") in states:
                    self.take_haul(transition, states[transition["to"]], number)

    def take_haul(self, transition, target, number):
        if "on" not in transition and "for" not in transition:
            transition |= {"on": "Haul", "when": "Haul.by == 'calm' or Haul.load.at.y > 0"}
            target.setdefault("on_enter", f"load{number} = Haul.load")

    def one_of(self, texts, number):
        return self.pick(*texts).replace("#", number).replace("@", self.pick(*self.numbers))
