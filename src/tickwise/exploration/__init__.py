"""Tries every input on one actor, breadth first and through the real step."""
