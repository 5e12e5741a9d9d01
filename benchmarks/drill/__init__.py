"""The fault drill and the soak: real beats and workers, broken on purpose. See docs/benchmarks.md."""
