"""A world at rest: snapshots, history, checksums, saves and recordings."""
