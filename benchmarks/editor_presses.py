"""Counts the key presses that mend 20 wrong segments in a 700-action list, and submit it.

The truth is the rules' segments. The mistakes are put in at random, and their confidence does not
give them away. The simulated annotator knows of one only once it is on the screen, so it reads
every screen, and gets no help from "least sure" or "similar". It never misses one or mistypes.
"""

import random
from dataclasses import dataclass

MISTAKES = ["label"] * 12 + ["boundary"] * 4 + ["missed split"] * 2 + ["needless split"] * 2

ON_SCREEN = """async () => {
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const { top, bottom } = document.getElementById("list").getBoundingClientRect();
  const shown = [...document.querySelectorAll("#rows .action")].filter((row) => {
    const box = row.getBoundingClientRect();
    return box.top >= top - 6 && box.bottom <= bottom + 6;
  });
  const number = (row) => Number(row.id.slice("action-".length));
  return {
    keys: Object.fromEntries(shown.map((row) => [number(row), row.firstChild.dataset.key ?? ""])),
    cursor: number(document.querySelector(".cursor")),
  };
}"""


@dataclass(frozen=True)
class Mistake:
    row: int
    """Where the cursor has to be."""
    keys: list[str]


def spoil(truth, label_keys, rng):
    """A pre-label with the mistakes in it, and how each is mended."""
    prelabel = [[(s.start, s.end, s.label, s.confidence)] for s in truth]
    places = [i for i in range(1, len(truth), 2) if truth[i].end - truth[i].start > 1]
    mistakes = []
    for kind, i in zip(MISTAKES, rng.sample(places, len(MISTAKES)), strict=True):
        (before,), ((start, end, label, sure),) = prelabel[i - 1], prelabel[i]
        wrong = rng.choice([name for name in label_keys if name != label])
        if kind == "label":
            prelabel[i], keys = [(start, end, wrong, sure)], [label_keys[label]]
        elif kind == "boundary":
            prelabel[i - 1] = [(before[0], start + 1, *before[2:])]
            prelabel[i], keys = [(start + 1, end, label, sure)], ["d"]
        elif kind == "missed split":
            prelabel[i - 1], prelabel[i] = [(before[0], end, *before[2:])], []
            keys = ["s"] if before[2] == label else ["s", label_keys[label]]
        else:
            prelabel[i] = [(start, start + 1, label, sure), (start + 1, end, wrong, sure)]
            keys = ["m"]
        mistakes.append(Mistake(start, keys))
    return [s for part in prelabel for s in part], sorted(mistakes, key=lambda m: m.row)


def mend(page, mistakes, length):
    """Returns the presses, by what they were for. A modifier counts as a press."""
    presses = dict.fromkeys(["turning pages", "going to a row", "mending", "submitting"], 0)

    def press(purpose, key):
        presses[purpose] += len(key.split("+"))
        page.keyboard.press(key)
        return page.evaluate(ON_SCREEN)

    screen = page.evaluate(ON_SCREEN)
    while True:
        while mistakes and str(mistakes[0].row) in screen["keys"]:
            mistake = mistakes.pop(0)
            if screen["cursor"] != mistake.row:
                shown = press("going to a row", "g")["keys"][str(mistake.row)]
                press("going to a row", shown.lower())
            for key in mistake.keys:
                screen = press("mending", key)
        last = str(length - 1) in screen["keys"]
        screen = press("turning pages", "Space")
        if last:
            break
    press("submitting", "Control+Enter")
    presses["submitting"] += 1
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return presses


def report(bench, rounds):
    from annotations.segments import Segment
    from annotations.services import lists
    from models_ml.segmenter import rules
    from tests.editor.lists import freeze_prelabel
    from tests.factories import named_spans, task_of

    label_keys = dict(bench.project.layers.first().labels.values_list("name", "key"))
    print("\nKey presses to read 700 actions, mend 20 mistakes and submit")
    for seed in range(rounds):
        stored_list = bench.stored_list(700, skip=10 * seed)
        truth = rules.segment(lists.actions_of(stored_list)).segments()
        prelabel, mistakes = spoil(truth, label_keys, random.Random(seed))
        freeze_prelabel(stored_list, prelabel)
        page = bench.new_page()
        page.goto(f"/lists/{stored_list.id}/")
        presses = mend(page, mistakes, stored_list.length)
        page.context.close()

        made = [Segment(*s) for s in named_spans(task_of(stored_list).submissions.get())]
        if [(s.start, s.end, s.label) for s in made] != [(s.start, s.end, s.label) for s in truth]:
            raise SystemExit(f"List {seed} was submitted with mistakes left in it.")
        parts = ", ".join(f"{count} {purpose}" for purpose, count in presses.items())
        print(f"{sum(presses.values()):4} for {len(truth)} segments: {parts}")
