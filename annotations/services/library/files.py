"""Replay files in storage. Projects that hold the same replay share its file."""

import re

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotations.models import Replay
from annotations.services.errors import NotFound


def path_of(sha256: str) -> str:
    return f"replays/{sha256[:2]}/{sha256}.SC2Replay"


def keep(sha256: str, data: bytes) -> bool:
    """Returns whether the file was missing."""
    if missing := not default_storage.exists(path_of(sha256)):
        default_storage.save(path_of(sha256), ContentFile(data))
    return missing


def read(sha256: str) -> bytes:
    try:
        with default_storage.open(path_of(sha256)) as file:
            data: bytes = file.read()
    except FileNotFoundError:
        raise NotFound("not_found", "The replay's file is gone. Upload it again.") from None
    return data


def release(sha256: str) -> None:
    """Delete the file if no project holds the replay any more."""
    holders = Replay.objects.filter(sha256=sha256)
    if holders.exists():
        return
    try:
        data = read(sha256)
    except NotFound:
        return
    default_storage.delete(path_of(sha256))
    # An import may have found the file in place just before it went.
    if holders.exists():
        keep(sha256, data)


def download_name(replay: Replay) -> str:
    """The name it came with, made fit for a header and for the game client."""
    stem = re.sub(r"[^\w ()\[\].,+-]", "_", re.sub(r"(?i)\.sc2replay$", "", replay.file_name))
    return f"{stem[:150] or replay.sha256}.SC2Replay"
