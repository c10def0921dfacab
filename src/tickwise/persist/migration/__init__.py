"""Fits a saved world to the graphs of today. Loading a save and reloading a graph both use it."""
