"""Registers the app with Django, and has the tables of facts follow imports and changes."""

from django.apps import AppConfig


class AnnotationsConfig(AppConfig):
    name = "annotations"

    def ready(self) -> None:
        from annotations.analysis import summary
        from annotations.services import hooks
        from annotations.services.questions import facts, label_facts

        hooks.on_import.append(facts.on_import)
        hooks.versions["facts"] = summary.VERSION
        hooks.on_change.append(label_facts.forget)
