"""Several games of one player: who that is, and that they agree with each game's report."""

import pytest
from django.urls import reverse

from annotations.replays import read_replay
from annotations.services.library import ingest
from models_ml.services import league
from tests.factories import game_bytes
from tests.real import real_replays

ME, NAMESAKE = "1-S2-1-7", "1-S2-1-8"


def games(*people):
    return [
        read_replay(game_bytes(day, names=(name, f"Guest{day}"), handles=(handle, f"1-S2-2-{day}")))
        for day, (name, handle) in enumerate(people, 1)
    ]


@pytest.mark.parametrize("asked", ["", "old", "New", ME])
def test_a_renamed_player_keeps_their_games(asked):
    history = league.combine_games(games(("Old", ME), ("New", ME), ("New", ME)), asked, None)
    assert (history["player"], len(history["games"])) == ("New", 3)


def test_a_namesake_is_left_out_and_a_game_without_handles_is_not():
    played = games(("Same", ME), ("Same", ME), ("Same", NAMESAKE), ("Same", ""))
    found = {game["sha256"] for game in league.combine_games(played, "", None)["games"]}
    assert found == {played[place].sha256 for place in (0, 1, 3)}


@pytest.mark.real_replays
def test_the_player_page_and_the_report_give_the_same_apm(api, owner, project):
    (path,) = [path for path in real_replays("versions") if path.stem == "3f3809ca9ab19614"]
    replay = ingest.store_replay(project=project, name="a", data=path.read_bytes()).replay
    players = api(owner).get(reverse("api:report", args=[replay.id])).json()["players"]
    assert any(player["apm"] for player in players)
    for player in (player for player in players if player["apm"]):
        (game,) = api(owner).get(reverse("api:player", args=[player["list"]])).json()["games"]
        assert all(game[f"{key}_apm"] == player["apm"][key] for key in ("game", "raw", "effective"))
