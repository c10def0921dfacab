"""The step generator: a typed IR, the lowering of tables to it, and passes over it."""
