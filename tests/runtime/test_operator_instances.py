import tickwise as tw

ASSET = "{tickwise: 1, name: Dice, layers: {main: {states: {Rolling: }}}}"


class Roll(tw.Context):
    roll: float


@tw.operator
class Roller:
    sides: tuple[float, float] = (0.0, 1.0)

    def update(self, out: tw.Write[Roll], random: tw.Random):
        out.roll = random.uniform(self.sides[0], self.sides[1])


def rolls(engine):
    world = tw.World(engine=engine)
    dice = world.add(tw.loads(ASSET), [Roller(sides=(10.0, 11.0))])
    dice.spawn_many(200)
    world.tick()
    return dice.context.roll.tolist()


def test_a_fused_operator_takes_its_config_from_an_instance(engine):
    assert all(10.0 <= roll < 11.0 for roll in rolls(engine))


def test_both_engines_draw_the_same_numbers():
    assert rolls("native") == rolls("python")
