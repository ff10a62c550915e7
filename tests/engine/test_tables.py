import csv
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weblogmine.engine import tables
from weblogmine.engine.errors import InputError
from weblogmine.engine.tables import find_column, read_table, require_numbers

CLEAN = 'region,units,profit\nNorth,1200,1234.5\n"South, coast",3,-20.25\nZürich,7,0\n'
EXPECTED = {"region": ["North", "South, coast", "Zürich"], "units": [1200, 3, 7], "profit": [1234.5, -20.25, 0.0]}


def read(text):
    return read_table(io.BytesIO(text.encode()))


SAVED_AS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "title": "Sales report,,\n,,\n" + CLEAN,
    "export details": "# Exported: today\nSource:,shop\n" + CLEAN,
    "sep line": "sep=,\n" + CLEAN,
    "fence": f"```csv\n{CLEAN}```\n",
    "offset": "\n" + "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "empty rows": CLEAN.replace("\nZ", "\n  \n,,\nZ") + ",,\n\n",
    "spaces": 'region , units, profit\n North , 1200, 1234.5\n "South, coast", 3, -20.25\nZu\u0308rich, 7, 0\n',
    "total and note": CLEAN + "Total,1210,1214.25\nMade by the till\n",
    "joined exports": CLEAN.replace("\nZ", "\nregion,units,profit\nZ"),
    "german": "region;units;profit\nNorth;1.200;1.234,5\nSouth, coast;3;-20,25\nZürich;7;0\n",
    "french": "region\tunits\tprofit\nNorth\t1\u202f200\t1\xa0234,5 €\nSouth, coast\t3\t−20,25 €\nZürich\t7\t0 €\n",
    "accounts": 'region,units,profit\nNorth,"1,200","$1,234.50"\n"South, coast",3.0,($20.25)\nZürich,７,$0.00\n',
    "trailing minus": CLEAN.replace("-20.25", "20.25-").replace("1200", "1.2e3"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(form):
    table = read(SAVED_AS[form])
    assert table.to_dict(as_series=False) == EXPECTED
    assert table.dtypes == [pl.String, pl.Int64, pl.Float64]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a;b\nx;1.234\ny;5\n", 'Row 2, column "b": "1.234" could have'),
        ('a,b\nx,7\ny,"1,234"\n', 'Row 3, column "b": "1,234" could have'),
        ("a,b\nx,1\ny,2\nSouth, coast,3\n", 'Row 4 has more cells .* "3"'),
        ('a,b\nx,1\n"y,2\nz,3\n', "Row 3 opens a quote"),
        ("a,a\nx,y\n", 'Two columns are named "a"'),
        ("1,10,5\n2,11,4\n", "Row 1 should name the columns"),
        ("a,b\n,kg\nx,1\ny,2\n", 'Row 2 has "kg"'),
        ("a,b\nx," + "y" * 200_000, "too long"),
        ("," * 2_000, "1,000 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_or_ambiguous_table_is_refused_by_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_refused(encoding):
    with pytest.raises(InputError, match="CSV UTF-8"):
        read_table(io.BytesIO(CLEAN.encode(encoding)))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 10)
    with pytest.raises(InputError, match="limit"):
        read(CLEAN)


def test_codes_stay_text_and_blanks_are_null_only_among_numbers():
    table = read(",zip,area,price,rate,member,^.*$\n0,01234,NA,n/a,1.234,TRUE,a\n1,99999,EU,4,#DIV/0!,false,\n")
    assert table.to_dict(as_series=False) == {
        "column 1": [0, 1],
        "zip": ["01234", "99999"],
        "area": ["NA", "EU"],
        "price": [None, 4],
        "rate": [1.234, None],
        "member": [True, False],
        "^.*$": ["a", None],
    }


def test_require_numbers_names_the_value_in_the_way():
    table = read("id,a,b\n1,1,$2\n2,about 3,€4\n")
    assert require_numbers(table["id"]).to_list() == [1.0, 2.0]
    with pytest.raises(InputError, match='"about 3"'):
        require_numbers(table["a"])
    with pytest.raises(InputError, match="mixes units"):
        require_numbers(table["b"])


def test_find_column_ignores_case_and_punctuation():
    table = read("User ID,item\na,b\n")
    assert find_column(table, "visitor", "user_id") == "User ID"
    assert find_column(table, "rating") is None


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.text('ab,;"\n|', max_size=6), st.integers(-(10**9), 10**9)), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
)
def test_reads_what_the_csv_module_writes(rows, separator):
    rows = [(f"<{text}>", number) for text, number in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("name", "count"), *rows])
    assert read(file.getvalue()).rows() == rows
