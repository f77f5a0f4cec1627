"""kombu's transports for Redis and SQLite, as Labelr needs them."""

from contextlib import suppress
from queue import Empty
from typing import Any

from kombu.transport import redis, sqlalchemy


class RedisChannel(redis.Channel):
    """Never puts back the messages that a worker held, because the sweep sends them again.

    kombu would try it on a connection that it has already taken apart, which ends the worker.
    """

    ack_emulation = False
    do_restore = False


class Redis(redis.Transport):
    Channel = RedisChannel


class SQLiteChannel(sqlalchemy.Channel):
    def close(self) -> None:
        """kombu leaves the session open, and with it one of the pool's 15 connections."""
        try:
            super().close()
        finally:
            if self._session is not None:
                self._session.close()


class SQLite(sqlalchemy.Transport):
    """Fit for Celery's event loop.

    Off that loop, a pool's processes share one pipe, which a killed process leaves locked, and a
    busy worker pauses for two seconds between messages.
    """

    Channel = SQLiteChannel
    implements = sqlalchemy.Transport.implements.extend(asynchronous=True)
    polling_interval = 0.25
    polling: Any = None

    def register_with_event_loop(self, connection: object, loop: Any) -> None:
        if self.polling is None:  # Celery registers a connection twice.
            self.polling = loop.call_repeatedly(self.polling_interval, self.take_messages)

    def take_messages(self) -> None:
        with suppress(Empty):
            while self.channels and self.cycle:
                self.cycle.get(self._deliver)

    def drain_events(self, connection: Any, *_: object, **__: object) -> None:
        """For the thread pool, which has no event loop, and acknowledges between these calls."""
        super().drain_events(connection, timeout=self.polling_interval)
