"""Spiders, their runs, and the crawl that turns pages into questions."""
