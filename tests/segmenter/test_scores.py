import pytest

from annotations.segments import Segment, Segmentation, SegmentError
from models_ml.segmenter.scores import Tally


def cut(*triples):
    return Segmentation.of(Segment(*triple) for triple in triples)


def test_with_a_pencil():
    truth = cut((0, 2, "A"), (2, 4, "A"), (4, 8, "B"), (8, 10, "C"))
    guess = cut((0, 4, "A"), (4, 8, "B"), (8, 10, "B"))
    tally = Tally.of([(truth, guess)])
    assert tally.accuracy == 8 / 10
    assert tally.segment_f1 == 2 * 1 / (4 + 3)
    assert [tally.label_f1(label) for label in "ABCD"] == [1, 2 * 4 / (4 + 6), 0, None]


def test_an_unknown_truth_counts_for_nothing_and_an_unknown_guess_is_wrong():
    tally = Tally.of(
        [(cut((0, 2, ""), (2, 4, "A"), (4, 6, "A")), cut((0, 2, "A"), (2, 4, "A"), (4, 6, "")))]
    )
    assert (tally.accuracy, tally.segment_f1) == (0.5, 0.5)


def test_no_data_gives_no_score():
    assert (Tally().accuracy, Tally().segment_f1) == (None, None)


def test_a_gap_is_refused():
    with pytest.raises(SegmentError, match="no label"):
        cut((0, 2, "A"), (3, 4, "A"))
