"""The editable model of a graph, with its reader and writer."""
