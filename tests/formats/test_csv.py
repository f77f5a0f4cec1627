"""The annotations CSV as people really save it, and its faults by row."""

import csv
import io
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.formats import FormatError, read, reading
from annotations.formats.sheets import csv_lines, unguard
from tests.caps import capped

HEADER = "replay,player,annotator,start,end,label\n"
ROWS = "ab,1,ada,0,3,TRAIN\nab,1,ada,3,5,USE ABILITY\nab,1,bo,0,5,TRAIN\n"
CLEAN = HEADER + ROWS


def parsed(text):
    data = text if isinstance(text, bytes) else text.encode()
    return sorted(
        (
            r.replay,
            r.player,
            r.annotator.lower(),
            [(s.start, s.end, s.label.upper()) for s in r.segments],
        )
        for r in read(io.BytesIO(data), "a.csv")
    )


def problems(text):
    with pytest.raises(FormatError) as raised:
        parsed(text)
    return [(problem.where, problem.code) for problem in raised.value.problems], str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper(),
        CLEAN.replace("ada,3", "Ada,3").replace("5,TRAIN", "5,train"),
        CLEAN.replace("\n", "\n\n,,,,,\n"),
        "Round 1, May\n\n" + CLEAN,
        "[Round 1]\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",,\n"),
        re.sub(r"([^,\n]+)", r'"\1"', CLEAN),
        re.sub(r",(\d)", r",\1.0", CLEAN),
        re.sub(r",(\d)", r",\1e+00", CLEAN),
        HEADER + "".join(reversed(ROWS.splitlines(keepends=True))),
        CLEAN.replace("ab,1,bo", HEADER + "ab,1,bo"),
        "\n".join(",".join(reversed(line.split(","))) + ",note" for line in CLEAN.splitlines()),
    ],
)
def test_a_file_as_people_save_it(text):
    assert parsed(text) == [
        ("ab", 1, "ada", [(0, 3, "TRAIN"), (3, 5, "USE ABILITY")]),
        ("ab", 1, "bo", [(0, 5, "TRAIN")]),
    ]


@pytest.mark.parametrize(
    ("old", "new", "found", "words"),
    [
        ("3,5,", "2,5,", ("row 3", "overlap"), "ends at 3"),
        ("3,5,", "4,5,", ("row 3", "gap"), "Actions 3 to 3"),
        ("bo,0,5", "bo,0,4", ("row 4", "gap"), "stop at 4"),
        ("bo,0,5", "bo,0,0", ("row 4", "out_of_range"), "exclusive"),
        ("ada,0,3", "ada,x,3", ("row 2", "invalid"), "start is 'x'"),
        ("ada,0,3", "ada,-1,3", ("row 2", "invalid"), "from 0"),
        ("ada,3,5", "ada,3,5.000", ("row 3", "invalid"), "whole number"),
        ("bo,0,5", "bo,0,999999999", ("row 4", "out_of_range"), "limit"),
        ("USE ABILITY", "", ("row 3", "invalid"), "label is empty"),
        ("USE ABILITY", "USE,ABILITY", ("row 3", "invalid"), "more cells"),
        ("1,bo", "1,", ("row 4", "invalid"), "annotator is missing"),
        (",label", ",tag", ("", "no_header"), "lacks: label"),
        (",label", ",label,End", ("", "invalid"), "two columns"),
    ],
)
def test_a_fault_is_named_once_with_its_row(old, new, found, words):
    places, message = problems(CLEAN.replace(old, new))
    assert places == [found]
    assert words in message


def test_every_fault_is_listed_with_the_row_that_a_spreadsheet_shows():
    text = "Title\n\n" + CLEAN.replace("ada,0", "ada,?").replace("bo,0", "bo,1")
    assert problems(text)[0] == [("row 4", "invalid"), ("row 6", "gap")]
    assert len(problems(HEADER + "ab,1,ada,x,1,A\n" * 5000)[0]) == 100


def test_one_annotation_has_one_origin():
    text = HEADER.replace("\n", ",started_from\n") + "a,1,ada,0,1,A,blank\na,1,ada,1,2,A,rules\n"
    assert problems(text)[0] == [("row 3", "invalid")]


def test_accents_and_flags_may_be_spelt_either_way():
    rows = "a,1,zoe\u0308,0,1,A,1.0\na,1,zo\u00eb,1,2,A,TRUE\n"
    [record] = read(
        io.BytesIO((HEADER.replace("\n", ",After Sighting\n") + rows).encode()), "a.csv"
    )
    assert (record.annotator, record.length, record.after_sighting) == ("zoë", 2, True)


def test_a_prediction_stays_one_without_its_kind():
    [record] = read(io.BytesIO(f"{HEADER}ab,1,crf:3,0,5,TRAIN".encode()), "a.csv")
    assert (record.kind, record.started_from) == ("machine", "crf:3")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named(encoding):
    assert "CSV UTF-8" in problems(CLEAN.replace("ada", "zoë").encode(encoding))[1]


def test_a_first_column_named_pk_makes_no_zip():
    [record] = read(io.BytesIO(f"PK,{HEADER}7,ab,1,ada,0,5,TRAIN".encode()), "a.csv")
    assert (record.annotator, record.length) == ("ada", 5)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    crowd = "".join(f"ab,1,p{n},0,5,A\n" for n in range(101))
    assert problems(HEADER + crowd)[0] == [("row 102", "too_large")]
    monkeypatch.setattr(reading, "MOST_BYTES", 20)
    assert problems(CLEAN)[0] == [("", "too_large")]


CELLS = st.sampled_from(
    ["0", "1", " 2", '"1"', '"1,0"', "A", "a ", '"A"', '"""A"""', '"A\nB"', '"A,B"', ""]
)


@given(st.lists(st.tuples(st.sampled_from("xxy"), CELLS, CELLS, CELLS, CELLS), max_size=9))
def test_lines_that_repeat_read_as_they_do_one_by_one(rows):
    def outcome(line):
        """Only where start, end and label are neighbours are lines looked up, not parsed."""
        text = line.format("annotator", "start", "end", "label", "note", "replay", "player")
        whole = [("x", i, i + 1, "A", "") for i in range(3)]
        text += "".join(line.format(*row, "ab", 1) for row in whole + rows)
        try:
            return parsed(text)
        except FormatError as error:
            return error.problems

    assert outcome("{5},{6},{0},{1},{2},{3},{4}\n") == outcome("{5},{1},{6},{2},{0},{3},{4}\n")


@given(st.text("=+-@' ;,\t\"a", max_size=8))
def test_no_cell_is_a_formula_and_each_reads_back(text):
    [line] = csv_lines([[text, -1]])
    [[cell, number]] = csv.reader([line])
    assert (unguard(cell), number) == (text, "-1")
    assert not any(part.lstrip(' "').startswith(tuple("=+-@")) for part in re.split("[;\t]", cell))


def dated(*times):
    rows = "".join(f'ab,{n},ada,0,5,A,"{time}"\n' for n, time in enumerate(times))
    return HEADER.replace("\n", ",submitted_at\n") + rows


def times_of(text):
    return [f"{r.submitted_at:%Y-%m-%d %H:%M}" for r in read(io.BytesIO(text.encode()), "a.csv")]


@pytest.mark.parametrize(
    "time",
    [
        *(
            "2026-05-31T16:30:00+02:00",
            "2026-05-31 14:30",
            "2026/5/31 14:30:00",
            "31.05.2026 14:30",
        ),
        *("5/31/2026 2:30 PM", "31/05/26 14:30", "31-May-26 14:30", "May 31, 2026 2:30:00 PM"),
    ],
)
def test_a_date_as_a_spreadsheet_respells_it(time):
    assert times_of(dated(time)) == ["2026-05-31 14:30"]


def test_day_and_month_are_never_guessed():
    assert "the day or the month first" in problems(dated("01/06/2026"))[1]
    assert times_of(dated("01/06/2026", "31/05/2026"))[0] == "2026-06-01 00:00"
    assert times_of(dated("01/06/2026", "5/31/2026"))[0] == "2026-01-06 00:00"
    assert problems(dated("01/06/2026", "31/05/2026", "5/31/2026"))[0] == [("row 2", "invalid")]


@pytest.mark.parametrize("text", ["007", "1e5", "1234567890123456", "1-2", "MAR1", "TRUE", "3:10"])
def test_for_excel_text_that_looks_like_a_value_stays_text(text):
    [line] = csv_lines([[text, 7, "Raúl"]], excel=True)
    assert line.startswith("\ufeff")
    [row] = csv.reader([line[1:]])
    assert row == [f'="{text}"', "7", "Raúl"]
    assert unguard(row[0]) == text


@pytest.mark.parametrize(
    ("names", "time"),
    [
        (("Raúl", "RaÃºl"), ""),
        (("007", "7"), ""),
        (("ada", "annotator-0123456789"), ""),
        (("ada", "bo"), "2026-05-31T14:30:00.123456Z"),
    ],
)
def test_the_same_work_under_a_second_name_is_refused(names, time):
    def sheet(*labels):
        rows = (f"ab,1,{a},0,5,{b},{time}\n" for a, b in zip(names, labels, strict=True))
        return HEADER.replace("\n", ",submitted_at\n") + "".join(rows)

    assert problems(sheet("A", "A"))[0] == [("row 3", "second_name")]
    assert len(parsed(sheet("A", "B"))) == 2


def test_two_people_may_agree_wholly_on_the_same_day():
    rows = "".join(f"ab,1,{name},0,5,A,2026-05-31\n" for name in ("ada", "bo"))
    assert len(parsed(HEADER.replace("\n", ",submitted_at\n") + rows)) == 2


def test_an_old_excel_workbook_is_named():
    assert "workbook. Save it as CSV" in problems(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" * 9)[1]


def zipped(content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("ada.jsonl", content)
    return data.getvalue()


HUGE = {
    "arrays in a line": lambda: zipped('{"text": [' + "[]," * 10**7 + "[]]}"),
    "arrays in a task": lambda: zipped("[[" + "[]," * 10**7 + "[]]]"),
    "a long text": lambda: zipped('{"text": "' + "a" * 3 * 10**7 + '"}'),
    "cells in a row": lambda: HEADER + "," * 3 * 10**7,
}


@pytest.mark.parametrize("name", HUGE)
def test_limits_bite_before_the_memory_is_spent(name):
    data = HUGE[name]()
    file = io.BytesIO(data if isinstance(data, bytes) else data.encode())
    with capped(megabytes=100, seconds=3), pytest.raises(FormatError) as raised:
        read(file, "file")
    assert [problem.code for problem in raised.value.problems] == ["too_large"]


@given(st.integers(1, 80), st.sampled_from(["{}\n{}\n", "[{},\n{}]"]))
def test_json_reads_the_same_wherever_the_window_ends(size, frame):
    line = '{"replay": "ab", "player": %d, "annotator": "zo\\u00eb", "gold_check": true, '
    line += '"segments": [{"start": 0, "end": 12345, "label": "A"}]}'
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "READ_AHEAD", size)
        found = parsed(frame.format(line % 1, line % 2))
    assert found == [("ab", player, "zoë", [(0, 12345, "A")]) for player in (1, 2)]
