"""A model's file: a NumPy archive of plain arrays, with a JSON header. It holds no pickle."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

TOO_NEW = "This model was made by a newer Labelr. Upgrade to use it."


def pack(header: Mapping[str, object], arrays: Mapping[str, Any]) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, header=np.array(json.dumps(header).encode()), **arrays)
    return file.getvalue()


def unpack(content: bytes, format: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The header and the arrays. Raises ValueError for a format newer than `format`."""
    with np.load(io.BytesIO(content), allow_pickle=False) as file:
        header = json.loads(file["header"].item())
        if header["format"] > format:
            raise ValueError(TOO_NEW)
        return header, dict(file)
