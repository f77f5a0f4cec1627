#!/usr/bin/env python
"""Runs Labelr's commands, and Django's own (`makemigrations`, `check`, `shell`)."""

import os
import sys

from labelr.cli import main

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] in {*main.commands, "-h", "--help"}:
        main()
    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelr.settings")
    execute_from_command_line()
