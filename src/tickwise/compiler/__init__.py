"""Checks an asset against its logic and builds the immutable graph."""
