"""Lets `python -m labelr` stand for the `labelr` command."""

from labelr.cli import main

if __name__ == "__main__":
    main(prog_name="labelr")
