"""The demo's SCRAPER_DIR."""
