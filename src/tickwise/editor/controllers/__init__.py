"""Editing an animation controller, and previewing it with an animator."""
