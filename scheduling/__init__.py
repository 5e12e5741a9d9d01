"""Jobs that read a page once in each of their windows and publish its values as JSON."""
