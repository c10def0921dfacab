"""The row layout, the step generator and the two engines that run what it writes."""
