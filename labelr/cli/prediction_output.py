"""What `labelr predict` prints."""

import json
from collections.abc import Iterable

from annotations.analysis.game import Analysis
from labelr.cli.reading import ReadGames
from models_ml.services import league, summary
from models_ml.services.prediction import Predictor


def print_predictions(
    paths: Iterable[str], predictor: Predictor, form: str, attention: bool = False
) -> bool:
    """Returns whether every replay could be read."""
    readings = ReadGames(paths, form)
    for name, game in readings:
        analysis = Analysis(game)
        verdicts = predictor.verdicts(analysis)
        prediction = predictor.of_game(analysis, name, verdicts)
        if form == "json":
            print(json.dumps(prediction))
        else:
            print(summary.text(analysis, prediction, verdicts, attention), end="\n\n")
    return readings.all_read


def print_combined(paths: Iterable[str], predictor: Predictor, form: str, player: str) -> bool:
    readings = ReadGames(paths, form)
    history = league.combine_games((game for _, game in readings), player, predictor.league_version)
    print(json.dumps(history) if form == "json" else summary.combined_text(history))
    return readings.all_read
