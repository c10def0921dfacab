"""Decorators, and the catalog that reads requirements off signatures."""
