"""A served project for the editor's benchmarks, with lists of any length cut from real games."""

import os
import tempfile
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from annotations.replays import ActionList, Actions, read_replay
from labelr import boot
from tests.browser import chromium
from tests.processes import Site
from tests.real import real_replays


def joined(length, skip=0):
    """Real players' lists, one after another, with as many raw actions behind each row."""
    rows, behind = [], []
    for path in real_replays("ladder-modern")[skip:]:
        actions = read_replay(path.read_bytes()).players[0].actions
        offset = rows[-1]["loop"] if rows else 0
        rows += [row | {"loop": row["loop"] + offset} for row in actions.rows()]
        behind += (actions.clean.raw_end - actions.clean.raw_start).tolist()
        if len(rows) >= length:
            break
    made = ActionList.from_rows(rows[:length], actions.race, actions.loops_per_second)
    counts = np.array(behind[:length])
    raw = Actions.of({name: np.repeat(column, counts) for name, column in vars(made.clean).items()})
    ends = counts.cumsum(dtype=np.int32)
    clean = replace(made.clean, raw_start=(ends - counts).astype(np.int32), raw_end=ends)
    return replace(made, raw=raw, clean=clean)


class Bench:
    def __init__(self, site, browser):
        from annotations.services.projects import projects
        from tests import factories

        self.site, self.browser = site, browser
        self.project = projects.named()
        self.user = factories.member(self.project, "ada")
        self.games = iter(real_replays("ladder-modern")[::-1])
        page = browser.new_page()
        page.goto(site.url)
        chromium.log_in(page, "ada", factories.PASSWORD)
        self.login = page.context.storage_state()
        page.context.close()

    def stored_list(self, length, skip=0):
        from annotations.services.library import ingest
        from tests.editor.lists import replace_actions

        data = next(self.games).read_bytes()
        stored = ingest.store_replay(project=self.project, name="game.SC2Replay", data=data)
        stored_list = stored.replay.lists.first()
        replace_actions(stored_list, joined(length, skip))
        return stored_list

    def new_page(self):
        """In a logged-in profile with an empty cache."""
        context = self.browser.new_context(
            viewport=chromium.WINDOW, base_url=self.site.url, storage_state=self.login
        )
        return context.new_page()


@contextmanager
def bench():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, Site(folder) as site:
        site.serve("--no-worker")
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        # Playwright keeps an event loop in this thread, and Django would take that for async code.
        os.environ |= {"LABELR_DATA_DIR": str(site.data), "DJANGO_ALLOW_ASYNC_UNSAFE": "1"}
        boot.start()
        with chromium.chromium() as browser:
            yield Bench(site, browser)
