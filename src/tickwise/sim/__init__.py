"""The tick and its commands, with no handles and no listeners."""
