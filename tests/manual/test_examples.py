"""Every example in the manual is run, or names what runs it, and every link leads somewhere."""

import importlib
import re
import shlex
import shutil
import zipfile

import click
import pytest
from celery.bin.celery import celery

from annotations.replays import SAMPLE_REPLAY
from labelr.cli import main
from tests.manual import examples, test_data
from tests.manual.examples import DATA, ELSEWHERE, PAGES, RUN, blocks
from tests.processes import ROOT, Site
from tests.servers import compose_command, program
from tests.writer import scripted_game

# What the examples of a page must print, on the installation below.
PRINTED = {
    "docs/agreement.md": [r"^blind -1\.0 None\nMINE MOVE 1\.0$"],
    "docs/api.md": [
        r'"league":\{"name"',
        r'"segments":\[\{"start":0,"end":2,[^{]*"label":"TRAIN"',
        r"^crf:\d ",
        r"^game.SC2Replay \[\d+, \d+\]",
        r'"fleiss_kappa":-1\.0',
        r"Already there: 3\.",
    ],
    "docs/episodes.md": ["SCOUT"],
    "docs/questions.md": ["(Plans|Episodes|Action labels)(:| are) "],
    "docs/segmenter.md": [r"confidence=0\.9"],
}
REAL_FOLDERS = ("ladder-2013", "ladder-modern", "amateur")
INSTALLATION = """
from pathlib import Path
from annotations.services.library.ingest import store_replay
from annotations.services.projects import projects
from annotations.services.transfer import exports
from tests.factories import member, submitted

project = projects.named()
stored = [
    store_replay(project=project, name=path.name, data=path.read_bytes()).replay.lists.first()
    for path in sorted(Path("replays").iterdir())
]
ann, ben = member(project, "ann"), member(project, "ben")
submitted(stored[0], ann)
submitted(stored[0], ben, [(0, stored[0].length, "MINE")])
submitted(stored[0], ann, [(224, 448, "SCOUT")], layer="episodes")
Path("annotations.csv").write_bytes(b"".join(exports.export(project=project, format="csv").chunks))
Path("plans.csv").write_text(f"replay,player,annotator,label\\n{stored[0].replay.sha256},1,ann,MACRO")
"""


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", (ROOT / page).read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_every_block_is_run_or_has_a_test():
    others = {(b.page, b.language) for page in PAGES for b in blocks(page) if b.language not in RUN}
    assert others == DATA.keys(), "Write sh, console or python, or add a test to DATA."
    assert all(hasattr(test_data, name) for name in DATA.values())
    for place in ELSEWHERE.values():
        file, _, name = place.partition("::")
        assert (f"def {name}(" if name else "") in (ROOT / file).read_text("utf-8"), place


def parse(command, words, whole):
    """The files that it names need not exist. In a sentence, it may lack its arguments."""
    name = command.name
    try:
        if not isinstance(command, click.Group):
            command.make_context(name, words)
            return
        rest = command.make_parser(click.Context(command)).parse_args(words)[1]
        if rest:
            assert rest[0] in command.commands, f"{name} has no command {rest[0]}"
            parse(command.commands[rest[0]], rest[1:], whole)
    except click.MissingParameter:
        if whole:
            raise
    except click.BadParameter as error:
        if not isinstance(error.param.type, click.Path):
            raise


def check(line, whole=True):
    line = re.sub(r"^([A-Z_]+=\S+ )*(uv run (--group \w+ )?)?", "", line)
    if not re.match(r"labelr |celery |python -m (?!benchmarks\.NAME)", line) or "--help" in line:
        return
    tool, *words = shlex.split(re.split(r" [>|] ", line)[0], comments=True)
    if tool == "celery":
        parse_celery(words)
    elif tool == "labelr":
        parse(main, words, whole)
    else:
        module = importlib.import_module(words[1])
        if hasattr(module, "__path__"):
            assert importlib.util.find_spec(f"{words[1]}.__main__")
            module = words[2:] and importlib.import_module(f"{words[1]}.__main__")
        if isinstance(command := getattr(module, "main", None), click.Command):
            parse(command, words[2:], whole)
        else:
            assert not words[2:], "Only a Click command named `main` can be parsed."


def parse_celery(words):
    """Its types would start an app, so only the options' names are checked."""
    name, *rest = celery.make_parser(click.Context(celery)).parse_args(words)[1]
    command = celery.commands[name]
    command.make_parser(click.Context(command)).parse_args(rest)


@pytest.mark.parametrize("page", PAGES)
def test_every_command_parses(page):
    for block in blocks(page):
        for command, _ in block.commands():
            check(command)
    for code in examples.inline_code(page):
        # A synopsis such as `[--format text|json]` is checked with its first choice.
        check(re.sub(r"\[(--.*?)\]", r"\1", re.sub(r"\|[\w-]+", "", code)), whole=False)


def test_the_examples_in_the_help_parse():
    commands = [*main.commands.values(), *main.commands["user"].commands.values()]
    lines = [line for one in commands for line in re.findall(r"(?m)^ +(labelr .*)", one.help)]
    assert len(lines) > 20
    for line in lines:
        check(line)


@pytest.mark.parametrize(
    "line",
    [
        "labelr serve --prot 1",
        "labelr export --format xlsx",
        "labelr user remove ada",
        "labelr token",
        "celery -A labelr worker --quues imports",
        "python -m benchmarks.positions --gmes 80",
        "python -m benchmarks.nothing",
    ],
)
def test_a_wrong_command_does_not_parse(line):
    with pytest.raises((click.UsageError, AssertionError, ImportError)):
        check(line)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """The files that the examples name, and an installation with some games and labels."""
    folder = tmp_path_factory.mktemp("manual")
    options = {"minutes": 4, "races": ("Zerg", "Terran"), "leagues": (6, 3)}
    names = [("NAME", "PLAYER"), ("PLAYER", "NAME")]
    games = [scripted_game(seed=seed, names=names[seed % 2], **options) for seed in range(4)]
    places = ["replays", "Replays", "folder", *(f"REPLAYS/{name}" for name in REAL_FOLDERS)]
    for place in places:
        (folder / place).mkdir(parents=True, exist_ok=True)
        for number, game in enumerate(games, 5):
            (folder / place / f"{number}.SC2Replay").write_bytes(game)
    for name in ("game.SC2Replay", "a.SC2Replay"):
        shutil.copy(SAMPLE_REPLAY, folder / name)
    with zipfile.ZipFile(folder / "pack.zip", "w") as pack:
        pack.write(SAMPLE_REPLAY, "game.SC2Replay")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    start = "import labelr.boot; labelr.boot.start()"
    Site(folder, PYTHONPATH=str(ROOT)).python("-c", start + INSTALLATION, cwd=folder)
    return folder


@pytest.mark.processes
@pytest.mark.parametrize("page", [p for p in PAGES if any(map(examples.has_work, blocks(p)))])
def test_the_examples_run(prepared, page, tmp_path):
    folder = shutil.copytree(prepared, tmp_path / "reader")
    code = "".join(block.code for block in blocks(page))
    with Site(folder, PYTHONPATH=str(ROOT), MPLBACKEND="agg", no_proxy="127.0.0.1") as site:
        site.env["SERVER"] = site.url
        if "docker " in code:
            site.env["COMPOSE"] = shlex.join(compose_command())
        if "curl " in code:
            program("curl")
            site.serve()
        printed = site.python("-m", "tests.manual.reader", page, cwd=folder).stdout
    for pattern in PRINTED.get(page, ()):
        assert re.search(pattern, printed, re.M), pattern
