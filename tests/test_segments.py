"""The checks that every stored segment passes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.segments import SegmentError, action_labels, check_bounds, pack_spans, unpack_spans


@pytest.mark.parametrize(
    ("bounds", "code"),
    [
        ([(0, 3), (2, 5)], "overlap"),
        ([(0, 2), (3, 5)], "gap"),
        ([(0, 4)], "gap"),
        ([], "gap"),
        ([(0, 6)], "out_of_range"),
        ([(-1, 5)], "out_of_range"),
        ([(0, 0), (0, 5)], "out_of_range"),
    ],
)
def test_faults_are_named(bounds, code):
    with pytest.raises(SegmentError) as caught:
        check_bounds(bounds, 5, complete=True)
    assert caught.value.code == code


@given(st.lists(st.tuples(st.integers(-1, 5), st.integers(-1, 5)), max_size=3), st.booleans())
def test_bounds_pass_exactly_when_they_name_actions_once_and_in_order(bounds, complete):
    named = [action for start, end in bounds for action in range(start, end)]
    sound = all(start < end for start, end in bounds) and named == sorted(set(named) & {0, 1, 2, 3})
    try:
        check_bounds(bounds, 4, complete=complete)
        passed = True
    except SegmentError:
        passed = False
    assert passed == (sound and (len(named) == 4 or not complete))


def test_spans_survive_packing_and_expand_to_actions():
    spans = unpack_spans(pack_spans(np.array([[0, 2, 7], [2, 3, 9]])))
    assert action_labels(spans).tolist() == [7, 7, 9]
