from xml.etree import ElementTree


def test_both_kinds_breed_and_die_and_are_plotted(example):
    meadow = example("wolf_and_sheep", "meadow")
    world = meadow.meadow()
    counts = meadow.census(world, 20)
    for name, first_ids in (("Sheep", range(1, 1501)), ("Wolf", range(1501, 1701))):
        ids = set(world.population(name).ids.tolist())
        assert ids - set(first_ids)
        assert set(first_ids) - ids
        assert counts[name][-1] == len(ids)
    lines = ElementTree.fromstring(meadow.plot(counts)).findall("{*}polyline")
    assert [len(line.get("points").split()) for line in lines] == [20, 20]
