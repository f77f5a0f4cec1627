"""Stands between the browser and the live server, so that no request outlives its test."""

from contextlib import closing
from threading import Condition

from tests.processes import PATIENCE


class Gate:
    """A WSGI application. A page's last save, sent as it closes, passes any route in Playwright."""

    def __init__(self, application):
        self.application = application
        self.refuses = lambda environ: False
        self._inside, self._changed = 0, Condition()

    def __call__(self, environ, start_response):
        with self._changed:
            refused = self.refuses(environ)
            self._inside += not refused
        if refused:
            start_response("503 Service Unavailable", [("Content-Length", "0")])
            return
        try:
            with closing(self.application(environ, start_response)) as response:
                yield from response
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

    def close(self):
        """Let nothing more in, and wait for what is inside."""
        with self._changed:
            self.refuses = lambda environ: True
            assert self._changed.wait_for(lambda: not self._inside, PATIENCE)
