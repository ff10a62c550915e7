import json
import random

import polars as pl
import pytest

from weblogmine.engine.logs.formats import json_objects
from weblogmine.engine.logs.formats.json_objects import Objects, unescape

KEYS = ("ip", "status", "http_user_agent", "downstream_remote_address")
NEAR_KEYS = ("i", "zip", "status_", "Status", "http_user-agent", "downstream_remoXe_address", "é", "")
PARTS = ("a", " ", '"', "\\", ":", ",", "{", "}", "é", "😀", "/", "\n", '"ip":"1"', "ip")


def random_object(rng):
    def value():
        return rng.choice([rng.randrange(1000), 0.25, "".join(rng.choices(PARTS, k=rng.randrange(6)))])

    return {key: value() for key in rng.sample(KEYS + NEAR_KEYS, rng.randrange(8))}


@pytest.mark.parametrize("block_bytes", [1, 500, 2**18])
def test_values_are_those_that_decoding_gives(block_bytes, monkeypatch):
    monkeypatch.setattr(json_objects, "BLOCK_BYTES", block_bytes)
    rng = random.Random(block_bytes)
    objects = [random_object(rng) for _ in range(500)]
    gaps = [(",", ":"), (", ", ": "), (" , ", " : ")]
    lines = [json.dumps(one, separators=rng.choice(gaps), ensure_ascii=rng.random() < 0.5) for one in objects]
    found = Objects(pl.Series(lines), KEYS)
    for key in KEYS:
        assert unescape(found.first([key])).to_list() == [str(one[key]) if key in one else None for one in objects]


def test_a_broken_line_takes_nothing_from_its_neighbours():
    lines = ['{"ip":"cut}', '{"ip":"1"}', '{"ip"', '{"status":20', "{}", "", '{"ip":', '{"ip":["2","3"],"status":null}']
    found = Objects(pl.Series(lines), KEYS)
    assert found.first(["ip"]).to_list() == [None, "1", None, None, None, None, None, "2"]
    assert found.first(["status"]).to_list() == [None, None, None, "20", None, None, None, ""]


def test_lines_without_any_wanted_key():
    assert Objects(pl.Series(["{}", '{"a":1}']), KEYS).first(KEYS).to_list() == [None, None]
