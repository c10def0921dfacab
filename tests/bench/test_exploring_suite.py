from tickwise.bench import exploring


def test_the_guard_is_explored_completely_with_and_without_a_goal():
    times, memory = exploring.compare("python", (4, 10), 5, 1)
    assert [bool(row.ratio) for row in times.rows] == [True] * 3
    assert memory["a situation of a search with a goal"].ratio > 1
