"""Knowledge as a weighted graph, and the walk that brings in what flat search misses."""
