"""Reads settings from the environment, and rejects a malformed one by name."""

import os
import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

import platformdirs
from django.core.exceptions import ImproperlyConfigured
from django.core.files import locks

DATABASE = "labelr.sqlite3"


def text(name: str, pattern: str = ".*", expected: str = "", default: str = "") -> str:
    value = os.environ.get(name, "").strip()
    if value and not re.fullmatch(pattern, value):
        # Without the value, which may hold a password.
        raise ImproperlyConfigured(f"{name} must be {expected}.")
    return value or default


def number(name: str, default: int) -> int:
    return int(text(name, "[1-9][0-9]{0,8}", "a whole number above 0", str(default)))


def choice(name: str, default: str, *others: str) -> str:
    options = (default, *others)
    return text(name, f"(?i){'|'.join(options)}", f"one of {', '.join(options)}", default).lower()


def url(name: str, pattern: str, example: str) -> SplitResult | None:
    expected = f"an address such as {example}"
    try:
        parts = urlsplit(text(name, pattern, expected))
        _ = parts.port
    except ValueError:
        raise ImproperlyConfigured(f"{name} must be {expected}.") from None
    return parts if parts.scheme else None


def origin(address: SplitResult) -> str:
    """As browsers write it: in lower case, and without the scheme's usual port."""
    usual = ":443" if address.scheme == "https" else ":80"
    return f"{address.scheme}://{address.netloc.lower().removesuffix(usual)}"


def verified(redis: SplitResult) -> str:
    """Unless it is told to, Celery checks neither a rediss:// server's certificate nor its name."""
    options = dict(parse_qsl(redis.query))
    if redis.scheme == "rediss":
        wanted = options.setdefault("ssl_cert_reqs", "required")
        options["ssl_cert_reqs"] = wanted = wanted.lower().removeprefix("cert_")
        if wanted != "none":
            options["ssl_check_hostname"] = "true"
    return redis._replace(query=urlencode(options)).geturl()


def require(package: str, setting: str, extra: str) -> None:
    if not find_spec(package):
        raise ImproperlyConfigured(f'{setting} needs {package}. Install Labelr as ".[{extra}]".')


def data_path() -> Path:
    chosen = text("LABELR_DATA_DIR") or platformdirs.user_data_dir("labelr", appauthor=False)
    return Path(chosen).expanduser().resolve()


def keep_private(folder: Path) -> None:
    """The user may have made the folder, for others to read, so each of our parts is closed.

    SQLite gives its side files the mode of the database.
    """
    if not text("DATABASE_URL") and not (folder / DATABASE).exists():
        (folder / DATABASE).touch(mode=0o600)
    for part in [*folder.glob(f"{DATABASE}*"), folder / "files"]:
        with suppress(OSError):  # It may be gone, or on a disk that has no modes.
            if (mode := part.stat().st_mode) & 0o077:
                part.chmod(mode & 0o700)


def data_folder() -> Path:
    folder = data_path()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "lock").touch()
        keep_private(folder)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot write to the data folder {folder}: {error.strerror}. "
            "Set LABELR_DATA_DIR to a folder of your own."
        ) from None
    return folder


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lets one process at a time set up the data folder. The lock dies with its process."""
    with (folder / "lock").open("ab") as file:
        locks.lock(file, locks.LOCK_EX)
        try:
            yield
        finally:
            locks.unlock(file)


def open_queue(file: Path) -> sqlite3.Connection:
    """A power cut may cost the last messages, which the sweep sends again, but never the file."""
    queue = sqlite3.connect(file, timeout=5, check_same_thread=False)
    queue.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
    return queue


def stored_secret(folder: Path) -> str:
    file, draft = folder / "secret-key", folder / "secret-key.new"
    if not file.exists():
        with locked(folder):
            if not file.exists():
                draft.touch(mode=0o600)
                with draft.open("w") as out:
                    out.write(secrets.token_urlsafe(50))
                    out.flush()
                    os.fsync(out.fileno())
                draft.replace(file)
    if secret := file.read_text().strip():
        return secret
    raise ImproperlyConfigured(f"{file} is empty. Delete it, and a new key will be made.")
