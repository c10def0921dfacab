"""Rewrites logic for CPython so that a vector is two or three floats, and is never built.

Making a tuple costs CPython several times as much as the arithmetic in it. So the methods of
`data/vectors.py` are written out in a copy of each callback, which does the same operations in the
same order, on the same lines of the same file. What is not understood is left as it is.
"""
