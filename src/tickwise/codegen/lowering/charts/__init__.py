"""Lowers a chart: the algorithm of SCXML, with all that is known beforehand put into tables."""
