"""Values as people, spreadsheets, R and other annotation tools write them."""

import io

import pytest

from annotations.formats import FormatError, read

CLEAN = (
    "replay;player;annotator;start_time;end_time;label;guide_version;submitted_at;confidence;"
    "game_seconds\n"
    "ab;1;ada;312.5;1218.5;PUSH;;;;3800\n"
    "ab;1;ada;1300;3723;PUSH;;;;3800\n"
)


def outline(text):
    records = read(io.BytesIO(text.encode()), "file.csv")
    return [(r.annotator, r.player, r.rows(), r.guide_version, r.game_seconds) for r in records]


@pytest.mark.parametrize(
    ("usual", "written"),
    [
        ("312.5", "312,500"),
        ("312.5", "00:05:12.500"),
        ("3723", "1:02:03"),
        ("1218.5", "1,218.5"),
        ("1218.5", "1.218,5"),
        ("1218.5", "1\xa0218,5"),
        ("3800", "1:03:20"),
        ("ab;1;ada;1300", "ab;１;ａｄａ;１３００"),
        ("3723;PUSH", "3723;ＰＵＳＨ"),
        (";;;;", ";NA;NA;NaN;"),
    ],
)
def test_another_spelling_reads_the_same(usual, written):
    assert usual in CLEAN
    expected = [
        ("ada", 1, [(31250, 121850, "PUSH", None), (130000, 372300, "PUSH", None)], None, 3800)
    ]
    assert outline(CLEAN.replace(usual, written)) == expected


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (CLEAN.replace("ada;1300", "ada.;1300"), "'ada' and 'ada.' differ only in a full stop"),
        (CLEAN.replace("3723;PUSH", "3723;PUSH."), "'PUSH' and 'PUSH.' differ"),
        (CLEAN.replace("312.5;1218.5", "00:30:00;01:10:00"), "a spreadsheet took for hours"),
        (CLEAN.replace(";", "\t").replace("1300", "1,300"), "write seconds from 0"),
        (CLEAN.replace("3800", "3,800"), "game_seconds is '3,800'"),
    ],
)
def test_what_could_mean_two_things_is_refused(text, told):
    with pytest.raises(FormatError, match=told):
        outline(text)


def test_someone_may_be_called_nan():
    assert outline(CLEAN.replace("ada", "Nan"))[0][0] == "Nan"
