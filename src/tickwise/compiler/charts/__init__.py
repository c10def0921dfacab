"""Compiles layers of the kind `chart`, and works out what their transitions exit and enter."""
