"""What `labelr predict` prints."""

import json
from collections.abc import Iterable

from labelr.cli.reading import ReadGames
from models_ml.services import league, summary
from models_ml.services.prediction import Predictor


def print_predictions(paths: Iterable[str], predictor: Predictor, form: str) -> bool:
    """Returns whether every replay could be read."""
    readings = ReadGames(paths, form)
    for name, game in readings:
        verdicts = predictor.verdicts(game)
        prediction = predictor.of_game(game, name, verdicts)
        if form == "json":
            print(json.dumps(prediction))
        else:
            print(summary.text(game, prediction, verdicts), end="\n\n")
    return readings.all_read


def print_combined(paths: Iterable[str], predictor: Predictor, form: str, player: str) -> bool:
    readings = ReadGames(paths, form)
    history = league.combine_games((game for _, game in readings), player, predictor.league_version)
    print(json.dumps(history) if form == "json" else summary.combined_text(history))
    return readings.all_read
