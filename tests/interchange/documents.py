"""Makes up legal SCXML documents, in which all content leaves its mark on the datum `x`."""

from xml.etree.ElementTree import Element, SubElement, tostring

from tests.interchange.specification import children

# Some are words of an asset, or of its expressions, or the names of data.
EVENTS = ("t", "t.u", "t.u.v", "tu", "x", "completed", "seconds", "in", "a-b", "1")
_IDS = ("any", "next", "done", "x", "t", "Off", "on", "1", "b1.1", "b1_1", "is", "main", "stay")


class Documents:
    def __init__(self, random, size=12):
        self._random, self._room, self._marks = random, size, 0
        self._ids = [*random.sample(_IDS, 4), *(f"s{number}" for number in range(10 * size))]
        self._root = Element("scxml", xmlns="http://www.w3.org/2005/07/scxml", version="1.0")

    def text(self):
        root, random = self._root, self._random
        model = SubElement(root, "datamodel")
        for name in "xn":
            SubElement(model, "data", id=name, expr="0")
        self._fill(root, 0)
        self._parent = {child: element for element in root.iter() for child in element}
        self._states = [each for each in root.iter() if each.get("id") and each.tag != "data"]
        for state in [root, *self._states]:
            if state.tag == "history":
                target = self._aim(self._parent[state], [])
                self._content(SubElement(state, "transition", target=target))
                continue
            if state.tag != "parallel" and children(state):
                self._set_initial(state)
            for tag in (
                ("onentry", "onexit") * random.choice((1, 1, 2)) if state is not root else ()
            ):
                self._content(SubElement(state, tag))
            for _ in range(random.randint(1, 3) if state.tag in ("state", "parallel") else 0):
                self._add_transition(state)
        return tostring(root, encoding="unicode")

    def _fill(self, state, depth):
        random = self._random
        for place in range(random.randint(2, 3)):
            self._room -= 1
            is_deep = self._room > 0 and depth < 4 and random.random() < 0.6
            tag = random.choice(("state", "parallel")) if is_deep else "state"
            may_end = state.tag != "parallel" and place and not is_deep
            if may_end and random.random() < (0.4 if depth else 0.1):
                tag = "final"
            child = SubElement(state, tag, id=self._new_id())
            if is_deep:
                self._fill(child, depth + 1)
        while depth and random.random() < 0.4:
            kind = random.choice(("shallow", "deep"))
            history = Element("history", id=self._new_id(), type=kind)
            state.insert(random.randint(0, len(state)), history)

    def _new_id(self):
        return self._ids.pop(self._random.randrange(6))

    def _aim(self, state, histories):
        """The ids of states inside `state` that can be entered together."""
        random = self._random
        if (own := [it for it in histories if self._parent[it] is state]) and random.random() < 0.5:
            return random.choice(own).get("id")
        count = random.randint(1, 2) if state.tag == "parallel" else 1
        return " ".join(
            self._aim(child, histories)
            if children(child) and random.random() < 0.7
            else child.get("id")
            for child in random.sample(children(state), count)
        )

    def _set_initial(self, state):
        choice, target = self._random.randrange(3), self._aim(state, [*state.iter("history")])
        if choice == 1:
            state.set("initial", target)
        elif choice == 2 and state is not self._root:
            self._content(SubElement(SubElement(state, "initial"), "transition", target=target))

    def _add_transition(self, source):
        random, transition = self._random, SubElement(source, "transition")
        if random.random() < 0.85:
            # SCXML enters states twice on the way to a history from inside its parent.
            histories = (it for it in self._root.iter("history"))
            outside = [it for it in histories if source not in self._parent[it].iter()]
            groups = [each for each in (self._root, *self._states) if children(each)]
            near = [each for each in groups if source in each.iter()]
            transition.set("target", self._aim(random.choice(groups + near * 3), outside))
        if random.random() < 0.3:
            transition.set("type", "internal")
        if random.random() < 0.1:
            transition.set("cond", f"n < {random.randint(1, 9)} && ({self._test()})")
            SubElement(transition, "assign", location="n", expr="n + 1")
        else:
            done = f"done.state.{self._random.choice([source, *self._states]).get('id')}"
            names = (*EVENTS, *EVENTS[:4], "t.*", "t.", "*", done, done, "done.state")
            transition.set("event", " ".join(random.sample(names, random.randint(1, 2))))
            if random.random() < 0.3:
                transition.set("cond", self._test())
        self._content(transition)

    def _test(self):
        state = self._random.choice(self._states).get("id")
        tests = (f"In('{state}')", f"!In('{state}') || x % 3 === 0", "x % 2 === 1", "x % 2")
        return self._random.choice((*tests, "true", "false"))

    def _content(self, holder, depth=0):
        random = self._random
        self._marks += 1
        SubElement(holder, "assign", location="x", expr=f"(x * 31 + {self._marks}) % 1000003")
        event, identity = random.choice(EVENTS), random.choice(("t", "other"))
        match random.randrange(40):
            case 0:
                SubElement(holder, "raise", event=event)
            case 1:
                SubElement(holder, "send", event=event)
            case 2:
                SubElement(holder, "send", event=event, delay="20ms")
            case 3:
                SubElement(holder, "send", event=event, delay="30ms", id=identity)
            case 4 | 5:
                SubElement(holder, "cancel", sendid=identity)
            case 6 | 7 | 8 if depth < 2:
                choice = SubElement(holder, "if", cond=self._test())
                self._content(choice, depth + 1)
                for tag in ("elseif", "else")[: random.randint(0, 2)]:
                    SubElement(choice, tag, {"cond": self._test()} if tag == "elseif" else {})
                    self._content(choice, depth + 1)
