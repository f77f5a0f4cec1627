"""`python -m tests.manual.reader PAGE` runs a page's examples in order, as its reader would.

Python blocks share their names. Each command runs in Bash, and what it exports stays set.
"""

import os
import subprocess
import sys
from pathlib import Path

from tests.manual.examples import blocks, runs_elsewhere
from tests.service.lab import PASSWORD

MANUALS_SERVER = "http://127.0.0.1:8000"
PROGRAMS = {"python": "", "labelr": "-m labelr", "docker": "-m tests.manual.compose"}


def install_programs(folder):
    folder.mkdir()
    for name, arguments in PROGRAMS.items():
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n')
        (folder / name).chmod(0o755)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


def run(command):
    script = command.replace(MANUALS_SERVER, os.environ["SERVER"])
    done = subprocess.run(
        ["bash", "-c", f"set -eo pipefail\n{script}\nenv -0 > .exported"],
        input=f"{PASSWORD}\n" * 2,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,  # With no terminal, a password is read from the input.
    )
    print(done.stdout, flush=True)
    if done.returncode:
        sys.exit(f"This failed: {command}")
    os.environ.update(one.split("=", 1) for one in Path(".exported").read_text().split("\0")[:-1])
    return done.stdout


def follow(page):
    names = {}
    for block in blocks(page):
        if block.language == "python":
            exec(compile(block.code, str(block), "exec"), names)
        for command, shown in block.commands():
            if runs_elsewhere(command):
                assert not shown, f"{block}: nothing checks this output"
                continue
            printed = run(command)
            for line in shown:
                assert line in printed, f"{block}: it does not print {line!r}"


if __name__ == "__main__":
    install_programs(Path("bin").resolve())
    follow(sys.argv[1])
