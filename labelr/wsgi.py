"""Labelr for any WSGI server, as in `gunicorn labelr.wsgi`. It updates the database first."""

from django.db import connections

from labelr import boot
from labelr.server.application import make_application

boot.limit_threads()
boot.start()
connections.close_all()  # The server may fork next.
application = make_application()
