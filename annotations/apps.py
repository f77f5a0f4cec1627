"""Registers the app with Django."""

from django.apps import AppConfig


class AnnotationsConfig(AppConfig):
    name = "annotations"
