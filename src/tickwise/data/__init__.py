"""Blocks, field types, time and diagnostics: what every other package shares."""
