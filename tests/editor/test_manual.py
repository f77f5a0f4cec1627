"""The example in docs/annotating.md, as it stands there."""

import json
from pathlib import Path

from tests.editor.lists import known_list, outline
from tests.factories import opened

MANUAL = Path(__file__).parents[2] / "docs" / "annotating.md"


def test_the_example_relabels_one_segment(api, project, teammate):
    body = json.loads(MANUAL.read_text("utf-8").split("```json")[1].split("```")[0])
    draft = opened(known_list(project, rounds=1), teammate)
    assert api(teammate).patch(f"/api/v1/annotations/{draft.id}/", body, "json").status_code == 200
    assert outline(draft) == "0-3 TRAIN, 3-5 RALLY POINT!, 5-8 MOVE, 8-10 ATTACK"
