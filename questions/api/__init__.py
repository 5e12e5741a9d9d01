"""The HTTP routes: `serving` for players, `review` for moderators."""
