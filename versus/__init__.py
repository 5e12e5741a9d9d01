"""Versus: the Django project, its command line and what both halves share."""
