import gzip
import signal
import subprocess
import tarfile
from urllib.request import urlopen

import pytest

from tests.instance import PROGRAM, Instance
from tests.logs import log_of

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    instance = Instance(tmp_path_factory.mktemp("source"))
    (instance.folder / "a.log").write_bytes(log_of([["/a", "/b"]] * 5))
    instance.run("ingest", "site", "a.log")
    instance.run("mine", "site")
    instance.run("backup", "whole.tar")
    return instance


def test_only_a_whole_backup_is_restored(source, tmp_path):
    whole = (source.folder / "whole.tar").read_bytes()
    with tarfile.open(source.folder / "whole.tar") as archive:
        last_file = archive.getmembers()[-2]
    flipped = bytearray(whole)
    flipped[last_file.offset_data] ^= 1
    target = Instance(tmp_path)
    for damaged in (whole[: last_file.offset], flipped, gzip.compress(whole)[:-900]):
        (tmp_path / "backup").write_bytes(damaged)
        with pytest.raises(AssertionError, match="cut short or damaged"):
            target.run("restore", "backup")
    (tmp_path / "backup").write_bytes(gzip.compress(whole))
    target.run("restore", "backup")
    assert target.export("site", "rules") == source.export("site", "rules") != []


def test_the_wrong_data_folder_does_not_replace_a_good_backup(source, tmp_path):
    good = source.folder / "whole.tar"
    before = good.read_bytes()
    with pytest.raises(AssertionError, match="Nothing to back up"):
        Instance(tmp_path).run("backup", good)
    assert good.read_bytes() == before


def test_a_folder_is_no_target(source):
    with pytest.raises(AssertionError, match="name a file"):
        source.run("backup", ".")


def test_under_nohup_logging_out_stops_nothing(tmp_path):
    with Instance(tmp_path, program="nohup") as instance:
        server = instance.start(PROGRAM, "web", "--port", "0")
        address = instance.address()
        server.send_signal(signal.SIGHUP)
        with pytest.raises(subprocess.TimeoutExpired):
            server.wait(1.5)
        assert urlopen(f"{address}/health?web").status == 200


def test_a_backup_that_would_lack_an_upload_is_not_written(tmp_path):
    instance = Instance(tmp_path)
    instance.add_site("site")
    instance.python("Table.objects.create(site=Site.objects.get(), name='lost.csv')")
    with pytest.raises(AssertionError, match=r"\.csv is not in storage"):
        instance.run("backup", "backup.tar")
    assert not (tmp_path / "backup.tar").exists()


def test_health_says_what_to_start(source):
    with pytest.raises(AssertionError, match="Start `weblogmine serve`"):
        source.run("health")
