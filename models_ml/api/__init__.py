"""The REST API under /api/v1/. Each module lists its own `urlpatterns`."""
