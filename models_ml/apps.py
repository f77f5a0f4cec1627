"""Plugs the models into the hooks that `annotations` offers."""

from django.apps import AppConfig


class ModelsConfig(AppConfig):
    name = "models_ml"

    def ready(self) -> None:
        from annotations.services import hooks
        from models_ml.services import runs, segmenters

        hooks.prelabeller = segmenters.prelabeller
        hooks.on_submit.append(runs.retrain_soon)
