"""Files in the data folder that are whole or absent, even after a crash or a power cut."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage

from annotations.services.ops.housekeeping import DRAFTS, IN_USE


class DurableStorage(FileSystemStorage):
    """Saves under exactly the name given, over any file of that name, as S3 does."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def delete(self, name: str) -> None:
        try:
            super().delete(name)
        except PermissionError:
            if sys.platform != "win32":
                raise
            # Windows deletes no file that is open, as for a backup. Housekeeping tries again.
            self._save(f"{IN_USE}/{quote(name, safe='')}", ContentFile(b""))

    def _save(self, name: str, content: "File[bytes]") -> str:
        target, drafts = Path(self.path(name)), Path(self.path(DRAFTS))
        Path(self.location).mkdir(mode=0o700, exist_ok=True)
        target.parent.mkdir(parents=True, exist_ok=True)
        drafts.mkdir(exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=drafts)
        try:
            with os.fdopen(handle, "wb") as out:
                content.seek(0)
                shutil.copyfileobj(content, out)
                out.flush()
                os.fsync(out.fileno())
            Path(draft).replace(target)
        except PermissionError:
            # Windows replaces no file that is being read. A name always has the same content.
            if sys.platform != "win32" or not target.exists():
                raise
        finally:
            Path(draft).unlink(missing_ok=True)
        if sys.platform != "win32":  # Windows cannot open a folder.
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        return name
