import random

import pytest

from tests.engine.logs.test_formats import LINE, SAMPLES, WRAPPERS, canonical
from tests.reading import combined, read
from weblogmine.engine.logs import shortcut

EXTRAS = ["", ' "-"', ' "198.51.100.7, 10.0.0.2"', " 0.004 10.0.0.9:80", ' "203.0.113.5" rt=1', " www.example.com"]
PEERS = ["10.0.0.1 - -", "2001:DB8::1 - bob", "host.example - -", "- - -", "a.example:80 192.0.2.9:5000 - -", "#x - -"]


def read_both_ways(content, monkeypatch):
    usual = read(content)
    monkeypatch.setattr(shortcut, "is_worthwhile", lambda text: text.endswith(b"\n"))
    return usual, read(content)


def damaged(line, rng):
    place = rng.randrange(len(line))
    return (
        line[:place]
        + rng.choice(["", '"', "[", "]", " ", "\\", "\t", "é", "-", LINE])
        + line[place + rng.randrange(3) :]
    )


@pytest.mark.parametrize(("seed", "ending"), [(1, "\n"), (2, "\r\n"), (3, "\n")])
def test_the_shortcut_reads_every_line_as_the_parser_does(seed, ending, monkeypatch):
    rng = random.Random(seed)
    lines = [line for line, _ in SAMPLES.values()]
    lines += [combined(f"/{n}", who=who, extra=extra) for n, who in enumerate(PEERS) for extra in EXTRAS]
    lines += [line.partition(' "https')[0] + extra for line in lines[-9:] for extra in EXTRAS]
    lines += [wrap(line) for wrap in WRAPPERS.values() for line in rng.sample(lines, 20)]
    lines += [damaged(line, rng) for line in rng.choices(lines, k=4000)]
    rng.shuffle(lines)
    usual, quick = read_both_ways("".join(line + ending for line in lines).encode(), monkeypatch)
    assert canonical(quick.rows) == canonical(usual.rows)
    assert (quick.skipped, quick.formats) == (usual.skipped, usual.formats)


def test_it_takes_plain_lines_and_leaves_the_others_as_they_were():
    common = LINE.partition(' "https')[0]
    others = ["", "too short", combined(agent="a\\x22b"), combined(time="never"), LINE[:-9]]
    many = [combined(f"/page-{number}") for number in range(70_000)]
    text = "\n".join(["", others[0], LINE, *others[1:3], common, *many, *others[3:], f"web-1  | {LINE}", ""])
    records, rest = shortcut.read_usual_lines(text.encode())
    targets = {run.format: run.frame["target"].to_list() for run in records}
    assert targets == {"combined": ["/a?b=1", *(line.split()[6] for line in many), "/a?b=1"], "common": ["/a?b=1"]}
    assert rest.decode() == "\n".join(["", *others, ""])


def test_lines_under_a_w3c_header_are_still_read_by_it(monkeypatch):
    header = "#Fields: c-ip x-a x-b x-c x-d cs-referrer sc-bytes sc-status cs-method cs-uri date time"
    line = '192.0.2.1 - - [10/Mar/2026:12:00:00 +0000] "GET /a HTTP/1.1" 200 304 GET /b 2026-03-11 01:02:03'
    usual, quick = read_both_ways([header, line], monkeypatch)
    assert quick.targets == usual.targets == ["/b"]
