"""Passes over the IR. Most are `Rules`, so that several can share one `rewrite`."""
