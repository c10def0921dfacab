"""Works out expressions for many rows at once, a column at a time."""
