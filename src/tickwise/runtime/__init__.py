"""World, Population and Actor, and the tick that drives them."""
