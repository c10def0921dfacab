"""What Tickwise and its rival agree on in the benchmark of trees."""

BITE, NEAR, SEEN = 1.0, 5.0, 15.0
Answer = list[tuple[float, int, int]]
