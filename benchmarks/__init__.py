"""Measurements of speed, memory, accuracy and fault tolerance. Run with `./run bench`."""
