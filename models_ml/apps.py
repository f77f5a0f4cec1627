"""Plugs the models into the hooks that `annotations` offers."""

from django.apps import AppConfig


class ModelsConfig(AppConfig):
    name = "models_ml"

    def ready(self) -> None:
        from annotations.services import hooks
        from annotations.services.stages import Stage
        from annotations.services.transfer import export_tables
        from models_ml.league.features import VERSION
        from models_ml.services import labellers, league_features, runs

        hooks.prelabeller = labellers.prelabeller
        hooks.built_in = labellers.built_in
        hooks.live_name = labellers.live_name
        hooks.layer_changed = runs.retrain_soon
        hooks.layer_deleted = runs.delete_models
        hooks.stages = [Stage("league", VERSION, league_features.on_import)]
        export_tables.tables["league-csv"] = league_features.export_table
