"""However a file is damaged, it is imported or refused with a reason; nothing crashes."""

import json
import random
from contextlib import suppress

import pytest

from annotations.services.errors import Refused
from tests.formats.conftest import exported, imported

TRIES = 150
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    2**40,
    1.5,
    float("nan"),
    "",
    "\0",
    "\ud800",
    [],
    [[]],
    {},
    {"a": 1},
]


def survives(project, data):
    with suppress(Refused):
        imported(project, data, "ada.jsonl" if data[:1] in b"[{" else "file", create_labels=True)
        return True
    return False


@pytest.mark.parametrize("format", ["csv", "doccano"])
def test_changed_bytes(format, project, work, other):
    luck, data, outcomes = random.Random(0), exported(project, format), set()
    for _ in range(TRIES):
        at = luck.randrange(len(data))
        outcomes.add(survives(other, data[:at] + luck.randbytes(1) + data[at + 1 :]))
    assert outcomes == {True, False}


@pytest.mark.parametrize("format", ["jsonl", "label-studio"])
def test_changed_values(format, project, work, other):
    luck, data, outcomes = random.Random(0), exported(project, format), set()
    for _ in range(TRIES):
        parent = whole = json.loads(data.splitlines()[0] if format == "jsonl" else data)
        while True:
            key = luck.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not (isinstance(parent[key], dict | list) and parent[key] and luck.random() < 0.9):
                break
            parent = parent[key]
        parent[key] = luck.choice(ODD_VALUES)
        outcomes.add(survives(other, json.dumps(whole).encode()))
    assert outcomes == {True, False}
