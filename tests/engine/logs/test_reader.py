import bz2
import gzip
import io
import lzma
import random
import tarfile
import tracemalloc
import zipfile

import pytest

from tests.reading import combined, read
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs import limits, lines
from weblogmine.engine.logs.unpack import is_compressed, unpack, zstd

TARGETS = sorted(f"/{number}" for number in range(40))
LOG = "".join(combined(target) + "\n" for target in TARGETS).encode()
A, B, C = (combined(target).encode() for target in ("/a", "/b", "/c"))
ERRORS = b"[Tue Mar 10 12:00:00.1 2026] [core:error] [pid 8] [client 192.0.2.1:5] File does not exist: /x\n"


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(**members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return file.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": zstd.compress,
    "zip": lambda data: zipped(log=data),
    "tar.gz": lambda data: gzip.compress(tarred(log=data)),
    "gzip in zip in tar in zstd": lambda data: zstd.compress(tarred(inner=zipped(log=gzip.compress(data)))),
}


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_packed_files_are_read_and_cut_ones_refused(pack):
    packed = pack(LOG)
    assert is_compressed(packed[:6])
    assert read(packed).targets == TARGETS
    for size in (8, len(packed) // 2, len(packed) - 3):
        with pytest.raises(InputError, match="cut short"):
            read(packed[:size])


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_damage_gives_a_message_or_the_right_lines(pack):
    packed, rng = pack(LOG), random.Random(0)
    for _ in range(25):
        damaged = bytearray(packed)
        damaged[rng.randrange(len(packed))] ^= 1 << rng.randrange(8)
        try:
            targets = read(bytes(damaged)).targets
        except InputError:
            continue
        # Only zstd's checksum is optional.
        assert targets == TARGETS or pack is zstd.compress


@pytest.mark.parametrize("name", ["gzip", "bzip2", "xz", "zstd"])
def test_joined_streams(name):
    assert read(PACKERS[name](A + b"\n") + PACKERS[name](B + b"\n")).targets == ["/a", "/b"]


@pytest.mark.parametrize("size", [600, 1024, 1100, 1600])
def test_a_cut_tar_is_refused_even_between_members(size):
    with pytest.raises(InputError, match="cut short"):
        read(tarred(first=A, second=B)[:size])


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_lists_the_members_that_are_no_logs(pack):
    reading = read(pack(errors=ERRORS, access=LOG, logo=b"\x89PNG\r\n", empty=b""))
    assert (reading.targets, reading.skipped) == (TARGETS, {})
    assert [(member.name, member.cause[:15]) for member in reading.members] == [
        ("errors", "It is an error "),
        ("logo", "It is a picture"),
        ("empty", "It is empty."),
    ]
    with pytest.raises(InputError, match=r"holds no access log\. errors: It is an error log"):
        read(pack(errors=ERRORS))


def test_a_cut_log_inside_an_archive_is_skipped_whole(monkeypatch):
    monkeypatch.setattr(lines, "CHUNK_BYTES", 4096)
    reading = read(tarred(**{"old.gz": gzip.compress(LOG * 99)[:-20], "new.gz": gzip.compress(A)}))
    assert reading.targets == ["/a"]
    assert [(member.name, "cut short" in member.cause) for member in reading.members] == [("old.gz", True)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n \r\n\0\0", "empty"),
        (gzip.compress(b""), "empty"),
        (random.Random(0).randbytes(5000), "binary"),
        (ERRORS, "error log"),
        (LOG.decode().encode("utf-16-le"), "UTF-16"),
        (b"Dear reader,\n", "LogFormat"),
        (b'[{"status": 200}]\n', "JSON array"),
        (b"#Fields: date time\n", "no requests"),
        (b"#Fields: date time cs-method cs-uri-stem\n2026-03-10 12:00:00 GET /\n", "address and the response status"),
        (b'{"ip":"192.0.2.1","method":"GET","uri":"/","status":200}\n', "lack a readable time"),
        (b'192.0.2.1 - - [10/Mar/2026:12:00:00 +0000] "-" 408 - "-" "-"\n', "lack the HTTP request"),
        (combined(who="- - -").encode(), "lack the client's address"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_encodings_and_line_breaks(encoding, line_break, monkeypatch):
    monkeypatch.setattr(lines, "CHUNK_BYTES", len(combined("/é").encode()) + 4)
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    reading = read((mark + (combined("/é") + line_break) * 3).encode(encoding))
    assert (reading.targets, reading.skipped) == (["/é"] * 3, {})


@pytest.mark.parametrize(
    ("content", "skipped"),
    [
        (b"\0" * 9000 + A + b"\n" + B + b"\n" + b"\0" * 99, {}),
        (A + b"\n" + C[:70] + b"\0" * 99 + B + b"\n", {"unreadable": 1}),
        (A + b"\n" + C[:-9] + B + b"\n", {}),
        (A + B + b"\n", {}),
        (A + b"\n\xef\xbb\xbf" + B, {}),
        (A + b"\n" + B + b"\nEnd of log\n", {"unreadable": 1}),
    ],
    ids=["padding", "crash", "half a line runs on", "no line break", "joined with cat", "footer"],
)
def test_rotation_leftovers_cost_no_good_line(content, skipped):
    reading = read(content)
    assert (reading.targets, reading.skipped) == (["/a", "/b"], skipped)


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_scattered_nuls_take_memory_in_proportion(ending):
    content = LOG * 2 + b"a\0" * 200_000 + ending
    tracemalloc.start()
    try:
        chunks = list(lines.read_chunks(next(unpack(io.BytesIO(gzip.compress(content)))).stream))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert b"".join(chunk.text for chunk in chunks).split(b"\n").count(b"a") == 200_000
    assert peak < lines.CHUNK_BYTES + 10 * len(content)


@pytest.mark.parametrize("size", [12, 20, 35, 99])
def test_json_lines_that_ran_together(size):
    half, whole = (
        f'{{"uri":"{target}","ts":1773144000,"ip":"::1","method":"GET","status":200}}' for target in ("/a", "/b")
    )
    assert read([half[:size].rstrip(":,") + whole]).targets == ["/a", "/b"][size < 99 :]


def test_a_half_written_last_line_is_never_a_request():
    line = combined(extra=' "192.0.2.77"').encode() + b"\n"
    for size in range(40, len(line) - 1, 3):
        reading = read(line * 2 + line[:size])
        assert (len(reading.rows), reading.skipped.total()) == (2, 1), line[:size]


@pytest.mark.parametrize("chunk", [700, 2**20])
def test_a_line_past_the_limit_is_skipped(chunk, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 1000)
    monkeypatch.setattr(lines, "CHUNK_BYTES", chunk)
    reading = read([combined("/a"), combined("/" + "x" * 5000), combined("/b")])
    assert (reading.targets, reading.skipped) == (["/a", "/b"], {"too_long": 1})


@pytest.mark.parametrize(
    ("limit", "content", "cause"),
    [
        ({"MAX_FILE_BYTES": 100}, LOG, "over the limit"),
        ({"MAX_UNPACKED_BYTES": 100}, gzip.compress(LOG), "unpacks to over"),
        ({"UNPACK_ALLOWANCE_BYTES": 0}, bz2.compress(b"\0" * 10**6), "1,000 times"),
        ({"LINE_ALLOWANCE": 0}, bz2.compress(LOG + b"\n" * 10**5), "20 lines for each"),
        ({"MAX_ARCHIVE_MEMBERS": 1}, zipped(a=A, b=B), "1 members"),
        ({"MAX_ARCHIVE_MEMBERS": 1}, tarred(a=A, b=B), "1 members"),
        ({"MAX_NESTING": 1}, gzip.compress(gzip.compress(LOG)), "levels deep"),
        ({"MAX_LINES_BEFORE_FIRST_REQUEST": 9}, ERRORS * 99 + LOG, "Gave up .* error log"),
        ({"MAX_LINE_BYTES": 999, "MAX_BYTES_BEFORE_FIRST_REQUEST": 9999}, b"x" * 10**5 + LOG, "line far over"),
        ({"MAX_FIELD_LISTS": 1}, b"#Fields: a\n1\n#Fields: b\n2\n", "#Fields"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(limit, content, cause, monkeypatch):
    monkeypatch.setattr(lines, "CHUNK_BYTES", 4096)
    for name, value in limit.items():
        monkeypatch.setattr(limits, name, value)
    with pytest.raises(InputError, match=cause):
        read(content)
