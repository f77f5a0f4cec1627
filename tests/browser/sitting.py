"""Works the episode annotator as a person does, on a game whose proposals are known."""

from playwright.sync_api import expect

from annotations.models import Annotation, PreLabel
from annotations.services.annotation.patches import Marked
from annotations.services.projects.labels import LabelSet
from tests import factories
from tests.browser.editing import EditorPage


def in_loops(replay, episodes):
    rate = replay.loops_per_second
    return sorted((round(start * rate), round(end * rate), name) for start, end, name in episodes)


def propose(stored_list, episodes, plan):
    """Freeze the pre-labels: (start, end, label name) in seconds, and a plan's name."""
    proposals = {"episodes": in_loops(stored_list.replay, episodes), "plan": [(0, 1, plan)]}
    for layer, named in proposals.items():
        prelabel = PreLabel(task=factories.task_of(stored_list, layer), source="starter")
        labels = LabelSet.of(prelabel.task.layer)
        spans = sorted((start, end, labels.find(name).id) for start, end, name in named)
        Marked.of(spans, False, [0.8] * len(spans)).write(prelabel)
        prelabel.save()


class GamePage(EditorPage):
    def saved(self, player=1):
        """The player's drafts, once saved: "10-20 SCOUT!, MACRO", in seconds, ! if confirmed."""
        self.status("saved")
        parts = []
        for shown in self.data["copies"]:
            if shown["player"] == player:
                draft = Annotation.objects.get(id=shown["annotation"]["id"])
                names, rate = LabelSet.of(draft.layer).names, draft.task.replay.loops_per_second
                for row in Marked.read(draft).as_json():
                    times = f"{row['start'] / rate:.0f}-{row['end'] / rate:.0f} "
                    name = names[row["label"]] + "!" * row["confirmed"]
                    parts.append(times * (draft.layer.kind != "tag") + name)
        return ", ".join(parts)

    @property
    def selection(self):
        return self.page.locator("#about")

    def seek(self, seconds):
        """Pause at a time, and leave the selection as it is."""
        self.page.evaluate(
            """async (seconds) => {
              const { page } = await import(document.querySelector("[src*='game/main']").src);
              const { clock } = await page;
              clock.pause();
              clock.seek(seconds);
            }""",
            seconds,
        )
        self.painted()

    def paused_at(self, time):
        expect(self.page.get_by_role("button", name="Play (Space)")).to_be_visible()
        expect(self.page.locator(".transport-time strong")).to_have_text(time)

    def at(self, player, label, seconds):
        """Where a time lies on a track."""
        name = self.page.get_by_role("button", name=label)
        track = self.page.locator(f'.player-tracks[data-of="{player}"] .track', has=name)
        box = track.locator(".axis").bounding_box()
        share = seconds / self.annotation.task.replay.seconds
        return box["x"] + share * box["width"], box["y"] + box["height"] / 2

    def drag(self, player, label, start, end):
        mouse = self.page.mouse
        mouse.move(*self.at(player, label, start))
        mouse.down()
        mouse.move(*self.at(player, label, end), steps=2)
        mouse.up()
