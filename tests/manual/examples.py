"""Finds every code block of the manual, and says what checks it.

Shell and Python blocks are run by `tests.manual.reader`. A command that cannot be, because it never
ends or takes minutes, needs a line in `ELSEWHERE`. Any other block needs a line in `DATA`.
"""

import re
import subprocess
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

from tests.processes import ROOT

PAGES = [
    path.relative_to(ROOT).as_posix()
    for path in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md")))
]
SHELL = ("sh", "console")
RUN = (*SHELL, "python")

# The arguments of these are parsed, and the test or script that is named runs their like.
ELSEWHERE = {
    r"uv run labelr serve": ".ci/installed.py",
    r"uv run --group test pytest|bash \.ci/run": ".ci/run",
    r"labelr serve": "tests/service/test_serve.py"
    "::test_only_a_server_that_is_open_to_the_network_answers_to_any_name",
    r"labelr import .*--watch": "tests/workflow/test_watching.py"
    "::test_the_command_stores_the_replays_and_zips_that_appear",
    r"labelr evaluate segmenter": "tests/segmenter/test_commands.py"
    "::test_import_train_predict_and_evaluate_without_a_server",
    r"labelr evaluate league": "tests/league/test_training.py"
    "::test_the_evaluation_has_the_papers_tables_for_both_splits",
    r"celery ": "tests/service/test_celery.py"
    "::test_a_stock_worker_runs_jobs_side_by_side_and_shows_them",
    # These take minutes on thousands of real games, and are only parsed.
    r"(uv run --group test )?python -m (benchmarks\.|models_ml\.league\.train_starter)": (
        "tests/manual/test_examples.py::test_every_command_parses"
    ),
}
# By page and language. Each test takes its blocks from `code_of`.
DATA = {
    ("docs/annotating.md", "json"): "test_a_patch_relabels_one_segment",
    ("docs/api.md", "json"): "test_an_error",
    ("docs/deployment.md", "ini"): "test_the_settings_for_s3",
    ("docs/deployment.md", "nginx"): "test_the_proxy_of_the_tests_is_the_manuals",
    ("docs/deployment.md", "yaml"): "test_the_scrape_job_reaches_the_metrics",
    ("docs/episodes.md", "json"): "test_the_keys_of_a_prediction",
    ("docs/formats.md", "csv"): "test_a_csv_of_each_kind",
    ("docs/formats.md", "jsonc"): "test_a_json_line_of_each_kind",
    ("docs/questions.md", ""): "test_the_queries_are_understood",
}


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    code: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def commands(self):
        """Each command of a shell block, with the lines that it is shown to print."""
        found, pending = [], ""
        for line in self.code.splitlines(keepends=True) if self.language in SHELL else ():
            if self.language == "console" and not pending:
                if not line.startswith("$ "):
                    found[-1][1].append(line.strip())
                    continue
                line = line.removeprefix("$ ")
            pending += line
            if is_complete(pending):
                found += [(pending.strip(), [])] if pending.strip() else []
                pending = ""
        assert not pending, f"{self}: a command does not end"
        return found


def is_complete(command):
    if not re.search(r"""['"({]|<<|[\\|&]$|^(for|if|while) """, command):
        return True
    checked = subprocess.run(["bash", "-n"], input=command, capture_output=True, text=True)
    return not (checked.stderr or command.endswith("\\\n"))


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text("utf-8"))


def blocks(page):
    """Fenced or indented, also inside lists and quotes."""
    return [
        Block(page, token.map[0] + 1, token.info.strip(), token.content)
        for token in tokens(page)
        if token.type in ("fence", "code_block")
    ]


def code_of(page, language):
    found = [block.code for block in blocks(page) if block.language == language]
    assert found, f"{page} has no such block"
    return found


def inline_code(page):
    children = (child for token in tokens(page) for child in token.children or ())
    return [child.content for child in children if child.type == "code_inline"]


def runs_elsewhere(command):
    return any(re.match(pattern, command) for pattern in ELSEWHERE)


def has_work(block):
    return block.language == "python" or not all(runs_elsewhere(c) for c, _ in block.commands())
