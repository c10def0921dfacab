"""Runs the generated step in CPython."""
