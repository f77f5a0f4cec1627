import re

import pytest

from tests.real import ROOT


@pytest.mark.parametrize(
    ("page", "printed"), [("segmenter", "confidence=0.9"), ("episodes", "SCOUT")]
)
def test_the_python_example_runs(page, printed, tmp_path, monkeypatch, capsys):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    assert printed in capsys.readouterr().out
