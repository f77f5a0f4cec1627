"""The REST API for models and predictions. Its URLs are in `labelr/urls.py`."""
