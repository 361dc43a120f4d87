import re

import pytest

from obedience_ros.errors import InputError
from obedience_ros.studies.logs.table import read_log

CLEAN = """round,action,ordered,cost,toll
1,a,1,1200.5,1
1,b,0,-2.25,0
2,a,0,3,0
2,b,0,0.125,1
2,c,1,4,0
10,a,1,5,1
10,b,0,6,1
"""
TABLES = [[[1200.5, 1], [-2.25, 0]], [[3, 0], [0.125, 1], [4, 0]], [[5, 1], [6, 1]]]
HEADER, *ROWS = CLEAN.splitlines()
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "log.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_log(tmp_path / "log.csv", **options)

    return read


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "grouped with points": GERMAN.replace("1200", "1.200"),
    "grouped with spaces": GERMAN.replace("1200", "1\u202f200"),
    "grouped with commas": CLEAN.replace("1200.5", '"1,200.5"'),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "windows": "\ufeffsep=;\r\n" + GERMAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "letter case and spaces": CLEAN.replace("round,action,ordered", " Round , ACTION,Ordered ").replace(",", ", "),
    "title and empty rows": 'Orders, "May"\n\n' + CLEAN.replace("\n2,a", "\n\n,,,,\n2,a") + " \n",
    "true and false": re.sub(r"\b0(?=[,\n])", "False", re.sub(r"(?<=,)1(?=[,\n])", "TRUE", CLEAN)),
    "only the order marked": re.sub(r"([abc]),0,", r"\1,,", re.sub(r"([abc]),1,", r"\1,x,", CLEAN)),
    "rows out of order": "\n".join([HEADER, *(ROWS[i] for i in (5, 2, 0, 3, 6, 4, 1))]),
    "named rounds out of order": "\n".join([HEADER, *("r" + ROWS[i] for i in (5, 2, 0, 3, 6, 4, 1))]),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "repeated header": CLEAN.replace("\n2,a", f"\n{HEADER}\n2,a"),
    "typeset minus": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_log_reads_the_same_however_it_was_saved(read, name):
    log = read(SAVED[name])
    assert [table.tolist() for table in log.tables()] == TABLES
    assert (log.names, log.orders.tolist(), log.left_out) == (("cost", "toll"), [0, 2, 0], {})


def test_columns_that_are_no_features_are_named_and_left_out(read):
    log = read("\n".join([f",{HEADER},age,who", *(f"{i},{row},{row[0]}0,Ann {row[0]}" for i, row in enumerate(ROWS))]))
    assert log.names == ("cost", "toll")
    assert list(log.left_out) == ["column 1", "age", "who"]


@pytest.mark.parametrize("mark", ".,")
def test_a_doubtful_mark_is_not_guessed(read, mark):
    text = f"round;action;ordered;cost\n1;a;1;12\n1;b;0;1{mark}250\n"
    with pytest.raises(InputError, match=r"line 3: 'cost' is '1.250'.*--decimal"):
        read(text)
    assert read(text, decimal=mark).rows[1] == 1.25
    assert read(text, decimal=".,".replace(mark, "")).rows[1] == 1250


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("2,c,1", "2,c,0"), "line 4: round '2' has no ordered row"),
        (CLEAN.replace("2,a,0", "2,a,1"), r"line 4: round '2' has 2 ordered rows \(lines 4, 6\)"),
        (CLEAN.replace("2,a,0", "2,a,2"), "line 4: 'ordered' is '2'"),
        (CLEAN.replace("2,a,0", ",a,0"), "line 4: 'round' is ''"),
        (CLEAN.replace("2,a,0", "2,b,0"), "line 5: 'action' is 'b', which its round already has"),
        (CLEAN.replace("0.125", "l2"), "line 5: 'cost' is 'l2'"),
        (re.sub(r"(\d)\n", r"\1 min\n", CLEAN), "line 2: 'toll' is '1 min'"),
        (CLEAN.replace("10,", "r" * 100_000 + ","), "line 7: 'round' is 'rrr.* over 2,500 characters"),
        (CLEAN.replace("0.125", "1e999"), "line 5: 'cost' is '1e999'"),
        (CLEAN.replace("0.125", "0,125"), "line 5: there are 6 cells, but the header has 5"),
        (CLEAN.replace("0.125", '"0,125"'), "line 5: 'cost' is '0,125'"),
        (CLEAN.replace("toll", "cost"), "two columns named 'cost'"),
        (CLEAN.replace("ordered", "chosen"), "lacks ordered"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (HEADER, "no rows"),
        ("", "lacks round"),
        ("round,action,ordered,age\n1,a,1,3\n1,b,0,3", "nothing to learn"),
    ],
)
def test_a_bad_log_gets_one_line_with_the_cause_and_the_place(read, text, cause):
    with pytest.raises(InputError, match=rf"log\.csv: .*{cause}") as caught:
        read(text)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("gap", ["", "NA", "nan"])
def test_categories_and_gaps_are_features(read, gap):
    log = read(
        f"round,action,ordered,cost,shelf\n1,a,1,2,low\n1,b,0,{gap},top\n1,c,0,6,{gap}\n2,a,1,1,mid\n2,b,0,1,low"
    )
    assert (log.names, log.missing) == (("cost", "shelf=top", "shelf=mid"), {"cost": 1, "shelf": 1})
    assert log.rows.tolist() == [[2, 0, 0], [4, 1, 0], [6, 0.5, 0], [1, 0, 1], [1, 0, 0]]
