"""A review in one file: the game page with its styles, scripts and data inside it."""

import json
import posixpath
import re
import secrets
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from django.contrib.auth.models import AnonymousUser
from django.template.loader import render_to_string
from django.utils.text import slugify

from annotations.analysis.game import Analysis
from annotations.models import Project
from annotations.models.notes import Note
from annotations.services import access
from frontend.game import page
from models_ml.services import game_report

_RELATIVE_IMPORT = re.compile(r'(?<= from ")\.[^"]+')


@dataclass(frozen=True)
class Review:
    file_name: str
    html: str


def review_of(
    analysis: Analysis,
    project: Project | None,
    hide_names: bool = False,
    notes: Sequence[Note] = (),
    user: access.Visitor | None = None,
) -> Review:
    """The review, with the analysis's labels and these notes. Both must have passed the gate."""
    aliases = {}
    if hide_names:
        game = analysis.game
        players = tuple(replace(p, name=f"Player {p.number}", handle="") for p in game.players)
        # An archon pair is one player, with both names.
        aliases = {
            name: hidden.name
            for player, hidden in zip(game.players, players, strict=True)
            for name in (*player.name.split(" & "), player.handle)
            if name
        }
        analysis = Analysis(replace(game, players=players)).with_labels(analysis.labels)
    bare = analysis.with_labels({})
    report = game_report.of_game(user or AnonymousUser(), project, "", bare, labels=False)
    context = page.with_scene(page.context_of(report, analysis), analysis) | {
        "frame": "game/review.html",
        "nonce": secrets.token_urlsafe(),
        "notes": [
            {"time": note.time, "text": _renamed(note.text, aliases)}
            | ({} if hide_names else {"author": note.author, "created_at": note.created_at})
            for note in notes
        ],
        **_assets(),
    }
    sides = " vs ".join(team[0]["name"] for team in context["teams"][:2])
    title = slugify(f"{sides} {report['map']}", allow_unicode=True)[:100] or "game"
    return Review(f"{title}.html", render_to_string("game/page.html", context))


def _renamed(text: str, aliases: Mapping[str, str]) -> str:
    """A note's text, with each player's name replaced by its alias."""
    if not aliases:
        return text
    names = sorted(aliases, key=len, reverse=True)
    # A name of a letter or two is part of many words, but a longer one may have an ending.
    # Korean and Chinese have no space after a name.
    each = [
        rf"({re.escape(n)})" if len(n) > 3 or not n.isascii() else rf"(?<!\w)({re.escape(n)})(?!\w)"
        for n in names
    ]
    return re.sub(
        "|".join(each), lambda m: aliases[names[(m.lastindex or 1) - 1]], text, flags=re.I
    )


def _data_url(kind: str, text: str) -> str:
    return f"data:{kind};charset=utf-8;base64,{b64encode(text.encode()).decode()}"


@cache
def _assets() -> dict[str, str]:
    """The page's scripts, styles and icon, as the review's template takes them.

    A module in a `data:` address has no folder, so its imports are named in full, in an import map.
    """

    def read(name: str) -> str:
        return (page.STATIC / name).read_text("utf-8")

    def module(name: str) -> str:
        folder = posixpath.dirname(name)
        source = _RELATIVE_IMPORT.sub(lambda m: posixpath.normpath(f"{folder}/{m[0]}"), read(name))
        return _data_url("text/javascript", source)

    return {
        "import_map": json.dumps({"imports": {name: module(name) for name in page.MODULES}}),
        "css": "".join(map(read, ["css/tokens.css", "css/base.css", *page.STYLES])),
        "icon": _data_url("image/svg+xml", read("icon.svg")),
    }
