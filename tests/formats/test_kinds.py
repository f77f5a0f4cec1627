"""Files of episodes and tags, without a project."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.formats import Annotated, FormatError, Options, read, write
from annotations.records import Record, in_loops, in_ticks

HEADER = "replay,player,annotator,start_time,end_time,label\n"
EPISODES = HEADER + "ab,1,ada,188.5,218,HARASS\nab,1,ada,20,200,PUSH\nab,2,ada,,,\n"
TAGS = "replay,player,annotator,label\nab,1,ada,CHEESE\nab,1,bo,cheese\n"


def parsed(text):
    return read(io.BytesIO(text if isinstance(text, bytes) else text.encode()), "file")


@pytest.mark.parametrize(
    "text",
    [
        EPISODES,
        EPISODES.replace(",", ";").replace(".", ","),
        EPISODES.replace("188.5,218", "3:08.5,3:38"),
        EPISODES.replace("188.5,218", "00:03:08.500,00:03:38.000"),
        EPISODES.replace(",", ";").replace("188.5;218", "188,500;218,000"),
        EPISODES.replace(",,,", ",NA,NA,NA"),
        EPISODES.replace(",,,", ""),
        EPISODES.replace("start_time", "Start Time"),
    ],
)
def test_episodes_may_overlap_and_a_player_may_have_none(text):
    first, second = parsed(text)
    assert [row[:3] for row in first.rows()] == [(2000, 20000, "PUSH"), (18850, 21800, "HARASS")]
    assert (second.layer_kind, second.player, second.rows()) == ("episodes", 2, [])


def test_a_file_without_bounds_holds_tags():
    assert [(r.layer_kind, r.rows()) for r in parsed(TAGS)] == [
        ("tag", [(0, 1, "CHEESE", None)])
    ] * 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (EPISODES.replace("HARASS", "PUSH"), "row 2: ada's PUSH from 188.5 to 218 s overlaps"),
        (EPISODES.replace("20,200", "20,20"), "row 3: .* has no length"),
        (EPISODES.replace("20,200", ",200"), "row 3: The start_time is missing"),
        (EPISODES.replace("20,200", "-1,200"), "seconds from 0"),
        (EPISODES.replace("218", "3:38:00"), "as 188.5 or 3:08"),
        (EPISODES.replace("218", '"1,218"'), "as 188.5 or 3:08"),
        (EPISODES.replace(",,,", ",,,PUSH"), "row 4: The start_time is missing"),
        (EPISODES.replace("end_time", "stop"), "lacks: end_time"),
        (TAGS.replace("bo,cheese", "ada,MACRO"), "row 3: ada has a second tag"),
        (TAGS.replace("cheese", ""), "row 3: The label is empty"),
    ],
)
def test_faults(text, words):
    with pytest.raises(FormatError, match=words):
        parsed(text)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize(
    "record",
    [
        Record.of_episodes("ab", 1, "007", [(1.25, 9, "=A"), (2, 3, "1")], game_seconds=60.5),
        Record.of_episodes("ab", 1, "ada", []),
        Record.of_tag("ab", 1, "our-net", "A", kind="machine", confidences=[0.5]),
    ],
)
def test_what_is_written_reads_back(format, record):
    lists = [Annotated("ab", 1, "", None, [record])]
    [back] = parsed(b"".join(write(lists, format, Options(record.layer_kind, excel=True))))
    assert back.rows() == record.rows()
    for name in ("annotator", "kind", "layer_kind", "game_seconds"):
        assert getattr(back, name) == getattr(record, name)


@given(st.integers(0, 500_000), st.sampled_from([16, 22.4, 9.6, 19.2]))
def test_times_give_their_loops_back_and_whole_seconds_stay_whole(number, rate):
    loops = np.array([[number, number + 1, 7]], np.int32)
    assert in_loops(in_ticks(loops, rate), rate).tolist() == loops.tolist()
    whole = np.array([[number // 100 * 100] * 3], np.int32)
    assert in_ticks(in_loops(whole, rate), rate).tolist() == whole.tolist()
