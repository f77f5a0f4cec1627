"""`labelr serve`: the web server, with a worker of its own."""

import gc
import os
import socket
import sys
from contextlib import nullcontext, suppress

import click

from labelr import boot


@click.command("serve")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. 0.0.0.0 lets other machines in.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="PORT",
    help="0 picks a free one.",
)
@click.option(
    "--threads",
    type=click.IntRange(1, 64),
    default=8,
    metavar="N",
    show_default=True,
    help="How many requests are served at once.",
)
@click.option("--no-worker", is_flag=True, help="Leave the jobs to `labelr worker`.")
def command(host: str, port: int, threads: int, no_worker: bool) -> None:
    """Start the web server and a worker.

    It first updates the database. While there is no admin, it prints a one-time link that creates
    one. Ctrl-C stops everything.
    """
    click.echo("Starting Labelr.")
    boot.set_up()
    from django.conf import settings
    from django.urls import get_script_prefix

    from annotations.services.accounts import accounts
    from labelr.server import children, embedded, kernels, web

    children.when_told_to_stop(sys.exit)
    listener = web.listen(host, port)
    boot.start()
    click.echo(f"Its data is in {settings.DATA_DIR}")
    server = web.server(listener, threads)
    cached = kernels.load_cached()
    gc.freeze()  # Later collections skip all that start-up made.
    with nullcontext() if no_worker else embedded.worker():
        address = web.address(listener)
        with suppress(OSError):  # A full disk must not stop the start.
            settings.ADDRESS_FILE.write_text(address, encoding="utf-8")
        click.echo(f"Labelr is running at {address}{get_script_prefix()}")
        if not web.is_local(listener) and not settings.PUBLIC_URL:
            nearby = f"http://{socket.gethostname()}:{listener.getsockname()[1]}/"
            click.echo(f"Other machines reach it, unencrypted, at {nearby} or by its IP address.")
        if path := accounts.first_admin_path():
            click.echo(f"Create the first admin with this one-time link:\n\n  {address}{path}\n")
        compiler = None if cached else kernels.compile_all(click.echo)
        server.run()
    if compiler and compiler.is_alive():
        os._exit(0)  # Python's own exit would take LLVM apart under that thread.
