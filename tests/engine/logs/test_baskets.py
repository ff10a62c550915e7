import gzip
import io
import zipfile

import pytest

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs import limits
from weblogmine.engine.logs.baskets import read_baskets

SHOP = [["whole milk", "tea"], ["tea"], ["jam", "tea"]]
SPELLINGS = {
    "commas": "whole milk,tea\ntea\njam,tea\n",
    "untidy": "\ufeff whole\xa0milk , tea,tea,,\r\n\r\n,,\r\ntea\r\njam,tea",
    "semicolons": "sep=;\nwhole milk;tea\ntea;\njam;tea\n",
    "fenced": "```csv\nwhole milk,tea\ntea\njam,tea\n```\n",
    "tabs": "whole milk\ttea\ntea\njam\ttea\n",
    "quoted": '"whole milk", "tea"\n"tea"\n"jam","tea"\n',
    "numbered columns": "Item(s),Item 1,Item 2\n2,whole milk,tea\n1,tea,\n2,jam,tea\n",
    "orders": "Sales, March\n\nOrder ID,SKU,Product Name,Qty\n"
    "7,1,whole milk,2\n8,2,tea,1\n9,3,jam,1\n7,2,tea,1\n9,2,tea,1\n",
    "shopify": "Name,Notes,Lineitem name\n"
    '#1,"ring,\ntwice",whole milk\n#1,,tea\n#2,12" box,tea\n#3,,jam\n#3,,tea\n,,\n',
    "a list for each order": 'TID,Items\nT1,"whole milk, tea"\nT2,tea\nT3,jam,tea\n',
    "ticks": "id,whole milk,jam,tea\n1,1,0,1\n2,0,0,1\n3,FALSE,TRUE,TRUE\n",
}


def read(content):
    return read_baskets(io.BytesIO(content.encode() if isinstance(content, str) else content))


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_of_the_same_baskets(name):
    assert read(SPELLINGS[name]).items.to_list() == SHOP


def test_packed_and_utf16():
    assert read(gzip.compress(SPELLINGS["commas"].encode("utf-16"))).items.to_list() == SHOP


@pytest.mark.parametrize(
    ("text", "baskets"),
    [
        ("1 2  3 \n4\n2 2\n", [["1", "2", "3"], ["4"], ["2"]]),
        ("1 2\n", [["1", "2"]]),
        ("1\t2 3\n4 5\n", [["1", "2", "3"], ["4", "5"]]),
        ("@CONVERTED_FROM_TEXT\n# by hand\n1 2\n", [["1", "2"]]),
        ("Sales, March\n1 2\n3 4\n5 6\n", [["1", "2"], ["3", "4"], ["5", "6"]]),
        ("I1 I2\n", [["I1", "I2"]]),
        ("bread milk\nbread jam\n", [["bread", "milk"], ["bread", "jam"]]),
        ("whole milk\nwhole milk\ntea\n", [["whole milk"], ["whole milk"], ["tea"]]),
        ('"salt, fine","8"" tin"\n', [["salt, fine", '8" tin']]),
        ("salt, fine;tea\njam;tea\n", [["salt, fine", "tea"], ["jam", "tea"]]),
        ("item1,item2\nitem2\n", [["item1", "item2"], ["item2"]]),
        ("0,1\n1,0\n0,1\n", [["0", "1"], ["1", "0"], ["0", "1"]]),
        ("home,cart,product\ncart,home\n", [["home", "cart", "product"], ["cart", "home"]]),
        (
            "home,cart\ncart,product\nhome,price,product\n",
            [["home", "cart"], ["cart", "product"], ["home", "price", "product"]],
        ),
    ],
)
def test_items_are_told_apart(text, baskets):
    assert read(text).items.to_list() == baskets


def test_every_line_is_accounted_for():
    baskets = read("order,item\n1,tea\n\n1,jam\n,jam\norder,item\n2,\n")
    assert (baskets.lines, baskets.skipped) == (7, {"header": 2, "blank": 1, "incomplete": 2})


def workbook():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n,,\n", "no baskets"),
        (b"order,item\n", "no baskets"),
        ("café,tea\n".encode("cp1252"), "not UTF-8"),
        (workbook(), "spreadsheet"),
        (b'192.0.2.1 - - [10/Mar/2026:12:00:00 +0000] "GET / HTTP/1.1" 200 5\n', "access log"),
        (b'[["a", "b"]]', "JSON"),
        (b"Member_number,Date,itemDescription\n1,2026-03-10,tea\n", "no column for an order"),
        (b"order,item\n1,salt, fine\n", "more cells than the header"),
        (b"1 2 3 4 5 6\n" * 9, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, cause, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BASKET_CELLS", 50)
    with pytest.raises(InputError, match=cause):
        read(content)
