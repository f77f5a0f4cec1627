"""The two brokers under a backlog."""

import pytest

pytestmark = pytest.mark.processes

SWEEPS = """
import gc
from kombu.transport.sqlalchemy import Channel
from labelr.server import broker
gc.disable()  # It would close what was left open, sooner or later.
for _ in range(5):
    broker.send_again([1], "imports")
    broker.forget_messages(["imports"])
((engine, _),) = Channel._engines.values()
print(engine.pool.checkedout())
"""


def test_sweeps_over_a_backlog_leave_no_connection_open(lab):
    assert lab.shell(SWEEPS) == "0\n"


HOLDING_MESSAGES = """
import os, signal, time
from contextlib import suppress
from labelr.celery import app
from labelr.server import broker
broker.send(1, "imports")
connection, held = app.connection_for_read(), []
consumer = app.amqp.TaskConsumer(connection.channel(), on_message=held.append)
consumer.consume()
connection.drain_events(timeout=30)
with suppress(TimeoutError):
    connection.drain_events(timeout=0.01)
os.kill({pid}, signal.SIGKILL)
time.sleep(0.2)
# As a Celery worker does, which survives only the broker's own errors in the last two steps.
errors = connection.connection_errors + connection.channel_errors
with suppress(Exception):
    connection.collect()
with suppress(errors):
    connection.close()
with suppress(errors):
    consumer.channel.close()
print(len(held))
"""


def test_a_consumer_that_holds_messages_lets_go_of_a_redis_that_was_killed(lab, redis):
    lab.env["REDIS_URL"] = redis.url
    assert lab.shell(HOLDING_MESSAGES.format(pid=redis.process.pid)) == "1\n"
