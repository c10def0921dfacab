"""Loads scripts from text, as a game would from a file that is being edited."""

import itertools
import textwrap

import tickwise as tw

PRELUDE = """\
import tickwise as tw
class Note(tw.Event):
    value: float = 0.0
class Hit(tw.Event):
    amount: int = 0
class Senses(tw.Intent):
    distance: float = 10.0
"""
MACHINE = """
tickwise: 1
name: Boss
signals: [stop]
layers:
  main:
    states:
      Run: {logic: main}
      Done:
      Stopped:
    transitions:
      - {from: Run, to: Stopped, on: stop}
      - {from: Run, to: Done, on: completed}
"""
_numbers = itertools.count()


def module_of(source, folder, prelude=PRELUDE):
    """The globals of a new file. With the prelude, the source starts in line 9."""
    path = folder / f"logic_{next(_numbers)}.py"
    path.write_text(prelude + textwrap.dedent(source), encoding="utf-8")
    names = {"__name__": path.stem, "__file__": str(path)}
    exec(compile(path.read_text(encoding="utf-8"), path, "exec"), names)
    return names


class Game:
    """One actor at 10 Hz. `notes` has the tick and the value of each `Note`."""

    def __init__(self, source, folder, asset=MACHINE, hz=10, engine="python"):
        self.folder, self.asset, self.notes = folder, asset, []
        self.world = tw.World(hz=hz, engine=engine, history=16)
        self.population = self.world.add(self.graph(source))
        self.actor = self.population.spawn(key="boss")
        self.population.on_event(self._note)

    def graph(self, source):
        self.logic = module_of(source, self.folder)
        return tw.loads(self.asset, logic=self.logic)

    def edit(self, source):
        return [str(each) for each in self.population.reload(self.graph(source))]

    def hit(self, *amounts):
        for amount in amounts:
            self.actor.send(self.logic["Hit"](amount))

    def run(self, ticks):
        """The notes of these ticks."""
        known = len(self.notes)
        for _ in range(ticks):
            self.world.tick()
        return self.notes[known:]

    def _note(self, actor, event):
        self.notes.append((self.world.ticks, event.value))
