"""Compiles an `async def` to plain functions that keep their place in a memory block."""
