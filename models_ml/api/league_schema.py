"""The shapes of leagues, game reports and players' histories, for the API's schema."""

from typing import Any

from django.urls import URLPattern
from rest_framework import serializers as s

from annotations.replays import LEAGUES
from models_ml.league.features import ERAS

LEAGUE_EXAMPLE = {
    "name": "Platinum",
    "probabilities": dict(zip(LEAGUES, (0.0, 0.03, 0.2, 0.42, 0.3, 0.05, 0.0), strict=True)),
    "range": ["Gold", "Diamond"],
    "level": 4.14,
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


def _numbers(help_text: str) -> s.ListField:
    return s.ListField(child=s.FloatField(), help_text=help_text)


class HabitSerializer(s.Serializer[Any]):
    feature = s.CharField()
    title = s.CharField()
    value = s.FloatField(help_text="The player's, on the game's own clock.")
    typical = s.FloatField(help_text="For the player's race in `league`.")
    league = league_field(help_text="The next one up.")
    text = s.CharField()
    advice = s.CharField()


class LeagueEstimateSerializer(s.Serializer[Any]):
    name = league_field(help_text="The likeliest league.")
    probabilities = s.DictField(child=s.FloatField())
    range = s.ListField(child=league_field(), help_text="Holds the truth 90% of the time.")
    level = s.FloatField(help_text="The expected league, from 1 (Bronze) to 7 (Grandmaster).")
    gap = s.CharField(allow_null=True, help_text="Set if the league on record is far from ours.")


class LeagueVerdictSerializer(LeagueEstimateSerializer):
    model = s.CharField()
    era = s.ChoiceField(ERAS)
    tracker_events = s.BooleanField()
    recorded = league_field(allow_null=True, help_text="The model never sees it.")
    habits = HabitSerializer(many=True)


class PlayedGameSerializer(s.Serializer[Any]):
    sha256 = s.CharField()
    replay = s.IntegerField(allow_null=True)
    list = s.IntegerField(allow_null=True)
    played_at = s.DateTimeField(allow_null=True)
    map = s.CharField(allow_blank=True)
    seconds = s.FloatField()
    race = s.CharField(allow_blank=True)
    result = s.CharField(allow_blank=True)
    raw_apm = s.IntegerField()
    effective_apm = s.IntegerField()
    recorded = league_field(allow_null=True)
    league = LeagueEstimateSerializer(allow_null=True)
    declined = s.CharField(allow_null=True)
    combined = s.BooleanField(help_text="Whether it is part of the combined estimate.")


class TrendSerializer(s.Serializer[Any]):
    direction = s.ChoiceField(("rising", "steady", "falling"))
    change = s.FloatField(help_text="In leagues: the newer half of the games less the older.")
    games = s.IntegerField()


class PlayerHistorySerializer(s.Serializer[Any]):
    player = s.CharField(allow_blank=True)
    league = LeagueVerdictSerializer(allow_null=True, help_text="From several games together.")
    games_combined = s.IntegerField()
    games_stored = s.IntegerField(required=False, help_text="Only the newest 100 are listed.")
    trend = TrendSerializer(allow_null=True)
    warnings = s.ListField(child=s.CharField())
    games = PlayedGameSerializer(many=True)


urlpatterns: list[URLPattern] = []
