import pytest

from models_ml.reports import model_title


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("crf:1", "Segmenter v1"),
        ("episodes:12", "Episodes v12"),
        ("army-mood:2", "Army-mood v2"),
        ("Worse than league:3, as plan:4.", "Worse than League v3, as Plan v4."),
    ],
)
def test_a_version_has_a_title(text, title):
    assert model_title(text) == title


@pytest.mark.parametrize("text", ["rules", "starter", "at 4:30", "bert:1.5", "run:2b", "a:b:1"])
def test_other_text_stays(text):
    assert model_title(text) == text
