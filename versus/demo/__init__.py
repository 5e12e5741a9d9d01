"""The demo: the whole system against a small site that it serves itself."""
