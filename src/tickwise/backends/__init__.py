"""Turns the IR into code for CPython, NumPy and Numba, and runs that code."""
