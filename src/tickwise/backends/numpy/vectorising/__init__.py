"""Runs a crowd's step over whole columns, for the rows in which that gives CPython's very result.

`walker.py` follows every branch of the step and of its logic once, and records a flow of NumPy
calls. Whatever has no exact form there, such as a loop, leaves the rows that reach it to
the ordinary step. So does anything that would raise.
"""
