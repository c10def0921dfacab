"""Runs the generated step through Numba. Imported only for `engine="native"`."""
