"""Wiring: settings, URLs, the Celery app, the commands and the embedded runner."""
