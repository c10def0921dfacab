def test_each_sheep_feeds_one_wolf_and_both_kinds_breed_and_die(example, tmp_path):
    meadow = example("wolf_and_sheep", "meadow")
    world = meadow.meadow()
    census, caught = world.collect("energy"), set()
    sheep = world.population("Sheep")
    for _ in range(15):
        held = world.leases(meadow.animals.Meal).holders().keys()
        assert held <= set(sheep.ids.tolist())
        caught |= held
        world.tick()
        assert caught.isdisjoint(sheep.ids.tolist())
    assert len(caught) > 100
    for name, first_ids in (("Sheep", range(1, 1501)), ("Wolf", range(1501, 1701))):
        ids = set(world.population(name).ids.tolist())
        assert ids - set(first_ids)
        assert set(first_ids) - ids
        assert census.table()[name][-1] == len(ids)
    census.plot(tmp_path / "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text()
    assert "mean of Wolf.energy" in drawn
    assert "Wolf.Starved" not in drawn
