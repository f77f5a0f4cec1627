"""Stands for `docker` in the manual's examples, and needs no daemon.

The real Compose checks the options, the `.env` file and the services' names. What would run in a
container runs natively. `tests/service/test_compose.py` starts the services themselves.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path


def compose(*arguments):
    own = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    own["DOCKER_HOST"] = f"unix://{Path.cwd()}/no-daemon"
    command = shlex.split(os.environ["COMPOSE"])
    return subprocess.check_output([*command, *arguments], env=own, text=True)


def local(word):
    return word.replace("/data/", "volume-").replace("/tmp/", "tmp-")


def main(tool, action, *words):
    assert tool == "compose", tool
    start = next(place for place, word in enumerate([*words, ""]) if not word.startswith("-"))
    options, rest = words[:start], words[start:]
    # An unknown option fails even with --help. After a service's name, --help is its command.
    value = rest[:1] if options[-1:] == ("--scale",) else ()
    assert f"compose {action} " in compose(action, *options, *value, "--help")
    if rest:
        service = rest[0].partition(":")[0].partition("=")[0]
        assert service in compose("config", "--services").split(), service
    if action == "cp":
        inside = rest[0].partition(":")[2]
        shutil.copy(local(inside), Path(rest[1], Path(inside).name))
    elif action in ("exec", "run"):
        # `run` is for a new installation, whose services have not started.
        env = os.environ | ({"LABELR_DATA_DIR": "new-volume"} if action == "run" else {})
        subprocess.run(list(map(local, rest[1:])), env=env, check=True)
    else:
        assert action in ("up", "logs") and not rest[1:], "Teach this file the command."


if __name__ == "__main__":
    main(*sys.argv[1:])
