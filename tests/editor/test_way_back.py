import pytest

from annotations.services.annotation import drafts
from annotations.services.annotation.patches import Patch
from annotations.services.projects import labels, layers
from tests import factories


@pytest.mark.parametrize("kind", ["segments", "episodes", "tag"])
def test_the_editor_leads_back_to_ones_own_work_in_an_added_layer(
    api, project, teammate, colleague, kind
):
    layer = layers.create_layer(project=project, name="own", kind=kind)
    labels.create_label(layer=layer, name="A")
    rows = [factories.stored_replay(project, seed=seed).lists.first() for seed in range(4)]
    done, skipped, theirs, current = rows
    for row, user in ((done, teammate), (theirs, colleague), (current, teammate)):
        copy = factories.opened(row, user, "own")
        whole = Patch([{"start": 0, "end": copy.task.length, "label": "A"}])
        drafts.submit(annotation=copy, version=copy.version, patch=whole)
    drafts.skip(annotation=factories.opened(skipped, teammate, "own"), reason="No")

    page = api(teammate).get(f"/lists/{current.id}/?layer=own")
    titles, links = zip(*page.context["earlier"], strict=True)
    assert links == tuple(f"/lists/{row.id}/?layer=own" for row in (skipped, done))
    assert [title.endswith("(skipped)") for title in titles] == [True, False]
    assert f'href="{links[0]}"' in page.text
