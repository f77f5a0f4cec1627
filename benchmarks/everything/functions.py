"""The Python API: what the Django-free packages export, and what the docs use of the models."""

import inspect
from functools import cached_property, partial
from io import BytesIO
from operator import attrgetter, methodcaller

import labelr
from annotations import agreement, formats, replays
from annotations.replays import ActionList, Game
from annotations.segments import Segmentation
from benchmarks.everything.timing import timed
from models_ml.league.model import starter
from models_ml.league.verdicts import judge
from models_ml.segmenter import rules, training
from models_ml.segmenter.crf import Crf
from models_ml.segmenter.examples import Example
from models_ml.services import labellers

TABLES = [name for name, kept in vars(labelr.Data).items() if isinstance(kept, cached_property)]


def time_tables(about, opening, repeats):
    """Tables are made when first asked for, so each call gets data that was just opened."""
    timed("python", about, opening, repeats=repeats)
    calls = {name: attrgetter(name) for name in TABLES if not name.startswith("_")} | {
        "positions": methodcaller("positions", 60),
        "positions each second": methodcaller("positions", range(3600)),
        "state": lambda data: data.state(data.games["replay"][0]),
        "search": methodcaller("search", "made:Spire<9:00 episode:harass"),
        "compare": methodcaller("compare", "result:win"),
        "next_steps": methodcaller("next_steps", "race:zerg"),
    }
    for name, call in calls.items():
        timed("python", f"{about}: {name}", call, lambda: [opening()], repeats)


def time_all(scene):
    called = set()
    time_tables("open_project, 2 games", lambda: labelr.open_project(search=scene.both), 1)

    def time(function, *arguments, about="", repeats=5):
        def call():
            answer = function(*arguments)
            return list(answer) if inspect.isgenerator(answer) else answer

        called.add(function)
        package = function.__module__.split(".")[1]
        name = f"{package}: {function.__qualname__} {about}".strip()
        return timed("python", name, call, repeats=repeats)

    time(replays.warm_up)
    time(replays.clock, 754.2)
    time(replays.league_name, 5)
    crf = time(Crf.from_bytes, time(labellers.named(scene.project, "actions").model.to_bytes))
    for which, extreme in scene.games.items():

        def on_game(function, *arguments, which=which):
            return time(function, *arguments, about=which)

        data = extreme.file.read_bytes()
        time_tables(f"read, {which}", partial(labelr.read, data), 3)
        on_game(replays.find_replays, [extreme.file])
        on_game(replays.find_in_upload, BytesIO(data), "game.SC2Replay")
        game = on_game(replays.read_replay, data)
        actions = max((player.actions for player in game.players), key=len)
        on_game(Game.from_bytes, on_game(game.to_bytes))
        on_game(ActionList.from_bytes, on_game(actions.to_bytes))
        on_game(ActionList.from_rows, on_game(actions.rows))
        on_game(actions.texts)
        on_game(actions.seconds)
        on_game(replays.describe, max(actions.selections, key=len))
        on_game(judge, game, starter(), "starter")
        on_game(crf.segment, actions)
        truth = on_game(rules.segment, actions)
        on_game(Segmentation.of, on_game(truth.segments))
        example = on_game(Example.of, game.sha256, actions, truth)
        on_game(training.train, [example])

    time(formats.is_annotation_file, scene.annotations)
    time(formats.read, BytesIO(scene.annotations.read_bytes()), "annotations.csv", repeats=1)
    records = time(formats.read_file, scene.annotations, repeats=1)
    # Only the formats that write actions would load them.
    one_each = [formats.Annotated(r.replay, r.player, r.list_hash, None, [r]) for r in records]
    time(formats.write, one_each, "csv", repeats=1)
    report = time(agreement.report, records)
    time(agreement.band, report.headline.fleiss_kappa.value)
    longest = max(records, key=lambda record: record.length)
    rivals = [r for r in records if (r.replay, r.player) == (longest.replay, longest.player)]
    time(agreement.places, {record.annotator: record for record in rivals})

    exported = [getattr(p, name) for p in (replays, agreement, formats) for name in p.__all__]
    return [each.__name__ for each in exported if inspect.isfunction(each) and each not in called]
