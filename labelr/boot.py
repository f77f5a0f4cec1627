"""Starts Django for a command, on a database that is up to date."""

import os


def start() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelr.settings")
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0, skip_checks=True)
