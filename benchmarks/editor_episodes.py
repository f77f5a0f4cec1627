"""Counts the key presses that review a 10-minute game with 15 proposals and 4 mistakes.

The truth is the starter's episodes in a real game. One gets a wrong label, one a wrong edge, one is
left out and one is made up. The simulated annotator acts only at the time that the page shows, at
the default speed, and plays the game from its start to find the one that was left out.
"""

import random
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from annotations.replays import read_replay
from tests.real import real_replays

PROPOSALS, WRONG_SECONDS, SLACK_SECONDS = 15, 8, 3
REACHED = "(time) => +document.querySelector('.scrubber').ariaValueNow >= Math.floor(time)"


@dataclass(frozen=True, order=True)
class Episode:
    start: float
    player: int
    end: float
    label: str

    def is_near(self, other):
        apart = (
            self.start > other.end + 2 * WRONG_SECONDS or other.start > self.end + 2 * WRONG_SECONDS
        )
        return (self.player, self.label) == (other.player, other.label) and not apart


def games():
    """Files of about ten minutes, each with its first episodes."""
    from models_ml import episodes

    for path in real_replays("ladder-modern"):
        game = read_replay(path.read_bytes())
        if 9 * 60 < game.loops / game.loops_per_second < 11 * 60:
            rate = game.loops_per_second
            truth = [
                Episode(one.start / rate, player, one.end / rate, one.label)
                for player, found in episodes.starter().predict(game).items()
                for one in found.segments()
            ]
            if len(truth) >= PROPOSALS:
                yield path, sorted(truth)[:PROPOSALS]


def spoil(truth, names, rng):
    """Each proposal with what it should be (None: nothing), and the episode that was left out."""
    while True:
        missed, relabelled, moved, *right = rng.sample(truth, len(truth))
        edge = rng.choice(["start", "end"])
        shifted = getattr(moved, edge) + rng.choice([-WRONG_SECONDS, WRONG_SECONDS])
        start = rng.uniform(60, 500)
        wrong = {
            replace(relabelled, label=rng.choice(names)): relabelled,
            replace(moved, **{edge: shifted}): moved,
            Episode(start, rng.choice([1, 2]), start + 20, rng.choice(names)): None,
        }
        others = [*truth, *wrong]
        alone = all(sum(map(one.is_near, others)) == 1 + (wrong[one] is moved) for one in wrong)
        if alone and len({*others}) == len(others) and all(0 < e.start < e.end for e in wrong):
            return wrong | {one: one for one in right}, missed


def review(page, proposals, missed, keys):
    """Returns the presses, by what they were for. A modifier counts as a press."""
    presses = dict.fromkeys(["accepting", "mending", "the missed one", "plans", "submitting"], 0)

    def press(purpose, *names):
        for name in names:
            presses[purpose] += len(name.split("+"))
            page.keyboard.press(name)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def watch_until(time):
        page.wait_for_function(REACHED, arg=time, timeout=600_000)

    press("accepting", "Enter")
    for shown in sorted(proposals, key=lambda one: (one.start, one.player, keys[one.label])):
        right = proposals[shown]
        if right is None:
            press("mending", "Delete")
            continue
        if right.label != shown.label:
            press("mending", "r", keys[right.label])
        elif right.start != shown.start:
            while page.evaluate(REACHED, right.start + 1):
                press("mending", "ArrowLeft")
            watch_until(right.start)
            press("mending", ",")
        elif right.end != shown.end:
            if right.end > shown.end:
                page.get_by_role("button", name="Play (Space)").wait_for(timeout=600_000)
                press("mending", "Space")
            watch_until(right.end)
            press("mending", ".")
        press("accepting", "Enter")
    press("plans", "Enter", "Enter")

    press("the missed one", "Home", "Space", *["ArrowDown"] * (missed.player == 1))
    for time in (missed.start, missed.end):
        watch_until(time)
        press("the missed one", keys[missed.label])
    press("submitting", "Control+Enter")
    presses["submitting"] += 1
    here = urlsplit(page.url).path
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: urlsplit(url).path != here, timeout=120_000)
    return presses


def check(replay, truth):
    from tests import factories

    rate = replay.loops_per_second
    made = [
        Episode(start / rate, stored_list.player, end / rate, name)
        for stored_list in replay.lists.all()
        for start, end, name in factories.named_spans(
            factories.task_of(stored_list, "episodes").submissions.get()
        )
    ]
    in_order = (sorted(each, key=lambda e: (e.player, e.label, e.start)) for each in (made, truth))
    for one, right in zip(*in_order, strict=True):
        error = max(abs(one.start - right.start), abs(one.end - right.end))
        if not one.is_near(right) or error > SLACK_SECONDS:
            raise SystemExit(f"{one} was submitted in place of {right}.")


def report(bench, rounds):
    from annotations.services.library import ingest
    from tests import factories
    from tests.browser.sitting import propose

    layer = factories.configure(bench.project, "episodes", blind_percent=0)
    factories.configure(bench.project, "plan", blind_percent=0)
    keys = dict(layer.labels.values_list("name", "key"))
    print("\nKey presses to review 15 proposals with 4 mistakes, pick both plans and submit")
    for seed, (path, truth) in zip(range(rounds), games(), strict=False):
        data = path.read_bytes()
        replay = ingest.store_replay(project=bench.project, name=path.name, data=data).replay
        proposals, missed = spoil(truth, list(keys), random.Random(seed))
        for each in replay.lists.all():
            own = [(e.start, e.end, e.label) for e in proposals if e.player == each.player]
            propose(each, own, "MACRO")
        page = bench.new_page()
        page.goto(f"/lists/{replay.lists.first().id}/?layer=episodes")
        page.wait_for_selector(".episode")
        presses = review(page, proposals, missed, keys)
        page.context.close()
        check(replay, truth)
        parts = ", ".join(f"{count} {purpose}" for purpose, count in presses.items())
        print(f"{sum(presses.values()):4} for {replay.seconds / 60:.1f} minutes: {parts}")
