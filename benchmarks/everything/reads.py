"""Every page and every read of the API."""

from django.urls import resolve

from annotations.services.accounts import accounts
from annotations.services.transfer import exports
from benchmarks.everything.scene import ROUTES, methods

# Options that change what a read costs.
QUERIES = {
    "library": [
        *("q=no-such-player", "q=a", "matchup=PvZ&league=Diamond", "version=5.0", "state=new"),
        *("state=finished", "sort=-length", "sort=league&page=500", "page=1000"),
    ],
    "api:replays": ["q=no-such-player", "sort=-played", "page_size=200"],
    "players": ["sort=played", "sort=mmr", "q=a", "page=1000"],
    "api:list": ["raw=true"],
    "agreement": ["annotator=simulated-1&annotator=simulated-2"],
    "compare": ["a=result:win&b=result:loss"],
    "api:search": ["q=race:zerg made:Spire<9:00"],
    "queue-games": ["all=1"],
    "assign": ["all=1"],
    "delete-replays": ["all=1"],
}
# What a read cannot do without.
NEEDS = {
    "like-games": "player=1&second=300",
    "api:compare": "a=result:win&b=result:loss",
    "api:compare-csv": "a=result:win&b=result:loss",
}
# These take in every game that they find, so they have no limit of time.
WHOLE = ("compare", "api:compare", "api:compare-csv", "api:search-csv")


def link_ids(scene):
    """What the one-time links hold."""
    join = accounts.invite(project=scene.project, role="annotator")
    reset = accounts.reset_path(scene.member())
    return {"join": resolve(join).kwargs, "password-reset": resolve(reset).kwargs}


def time_all(scene):
    links = link_ids(scene)
    for name, route in ROUTES.items():
        if name.endswith("export") or "GET" not in methods(name):
            continue
        whole = {"kind": "stream", "repeats": 1} if name in WHOLE else {}
        known = scene.ids | links.get(name, {})
        per_game = not route.pattern.converters.keys() <= known.keys()
        cases = {which: game.ids for which, game in scene.games.items()} if per_game else {"": {}}
        for which, ids in cases.items():
            for query in [NEEDS.get(name, ""), *QUERIES.get(name, [])]:
                options = known | ids | {"params": query}
                scene.time("GET", name, options.copy, f"{query} {which}".strip(), **whole)
    scene.time("GET", "models-of", lambda: {"kind": "league"}, "league")
    for route, formats in {"export": ["csv"], "api:export": exports.format_names()}.items():
        for format in formats:
            query = {"params": {"format": format, "include": "submissions"}}
            scene.time("GET", route, query.copy, format, kind="stream", repeats=1)
    return scene.not_called({"GET"})
