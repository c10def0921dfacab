"""The file formats of saves and recordings, and migration between graphs."""
