"""Gathers the `urlpatterns` of every page and API module."""

import importlib
import pkgutil

from django.urls import URLPattern, URLResolver, include, path


def gather(*packages: str) -> list[URLPattern | URLResolver]:
    return [
        pattern
        for package in packages
        for module in pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
        for pattern in getattr(importlib.import_module(module.name), "urlpatterns", [])
    ]


urlpatterns = [
    path("api/v1/", include((gather("annotations.api", "models_ml.api"), "api"))),
    *gather("frontend.views"),
]
