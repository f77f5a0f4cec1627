"""The REST API under /api/v1/. Its URLs are in `labelr/urls.py`."""
