"""The shapes of leagues and players' histories, for the API's schema."""

from typing import Any

from django.urls import URLPattern
from rest_framework import serializers as s

from annotations.api.typed import shape
from annotations.replays import LEAGUES
from models_ml.league.history import PlayerHistory
from models_ml.league.verdicts import LeagueVerdict

LEAGUE_EXAMPLE = {
    "name": "Platinum",
    "probabilities": dict(zip(LEAGUES, (0.0, 0.03, 0.2, 0.42, 0.3, 0.05, 0.0), strict=True)),
    "range": ["Gold", "Diamond"],
    "level": 4.14,
    "mmr": {"estimate": 3050, "range": [2470, 3770]},
    "model": "starter",
    "era": "modern",
    "tracker_events": True,
    "recorded": "Gold",
    "gap": None,
    "habits": [
        {
            "feature": "worker_interval",
            "title": "Keep making workers",
            "value": 16.2,
            "typical": 12.1,
            "league": "Diamond",
            "text": "A worker every 16 s up to 7:00; Diamond players: 12 s.",
            "advice": "Start the next worker before you do anything else.",
        }
    ],
}


def league_field(**options: Any) -> s.ChoiceField:
    return s.ChoiceField(LEAGUES, **options)


LeagueVerdictSerializer = shape(LeagueVerdict)
PlayerHistorySerializer = shape(PlayerHistory)

urlpatterns: list[URLPattern] = []
