"""What `labelr predict` prints for people."""

import pytest

from annotations.analysis.game import Analysis
from annotations.replays import clock, read_replay
from models_ml.benchmarks import gaps
from models_ml.services import summary
from models_ml.services.prediction import Predictor
from tests.factories import game_bytes
from tests.real import real_replays


def printed(analysis, **options):
    predictor = Predictor.of(None)
    verdicts = predictor.verdicts(analysis)
    return summary.text(analysis, predictor.of_game(analysis, "a", verdicts), verdicts, **options)


def test_the_attention_chart_is_folded_away_and_names_cannot_steer_the_terminal():
    analysis = Analysis(read_replay(game_bytes(names=("Evil\x1b[2J", "Good"), minutes=7)))
    short, long = printed(analysis), printed(analysis, attention=True)
    assert "\x1b" not in short + long
    assert all(part in short for part in ("90% range", "Build order", "--attention"))
    assert "TRAIN" in long and "TRAIN" not in short


@pytest.mark.real_replays
def test_the_verdict_and_the_losers_moments_come_first_then_mmr_and_gaps():
    path = next(path for path in real_replays("ladder-wide") if path.name.startswith("88867d2a"))
    analysis = Analysis(read_replay(path))
    loser = next(player for player in analysis.game.players if player.result == "loss")
    text = " ".join(printed(analysis).split())
    moments = [moment for moment in analysis.moments if moment["player"] == loser.number][:3]
    parts = [
        analysis.verdict,
        *(f"{clock(m['start'])} -{m['swing']:.0%} {m['text']}" for m in moments),
        f"MMR {loser.mmr:,} on record",
        gaps.of_player(analysis, loser)["gaps"][0]["text"],
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places) and len(moments) >= 2
