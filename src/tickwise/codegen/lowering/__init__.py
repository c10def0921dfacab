"""Turns tables into instructions. Each module lowers one concern of a tick."""
