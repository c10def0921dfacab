"""World, Population and Actor: what a game holds, and the listeners that it adds."""
