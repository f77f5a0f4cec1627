"""The two forms of a log line. Both show the fields that a caller passed as `extra`."""

import logging

from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.json import JsonFormatter

# Django attaches the whole request, and Celery its arguments.
HIDDEN = [*RESERVED_ATTRS, "request", "data"]


class TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        fields = (f"{name}={value}" for name, value in vars(record).items() if name not in HIDDEN)
        return " ".join([super().formatMessage(record), *fields])


def text_formatter() -> logging.Formatter:
    return TextFormatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")


def json_formatter() -> logging.Formatter:
    return JsonFormatter(
        "%(levelname)s %(name)s %(process)d %(message)s",
        rename_fields={"levelname": "level", "name": "logger"},
        reserved_attrs=HIDDEN,
        timestamp="time",
    )
