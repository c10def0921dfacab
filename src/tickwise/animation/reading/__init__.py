"""From a controller's YAML to a checked `Controller`."""
