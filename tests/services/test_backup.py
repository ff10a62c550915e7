import pytest

from tests.instance import Instance

pytestmark = pytest.mark.services


def test_from_the_embedded_default_to_postgresql_and_back(clean, production, tmp_path, daily_logs):
    clean.python("User.objects.create_superuser('admin', password='a long test password')")
    clean.run("backup", tmp_path / "first.tar")
    assert (tmp_path / "first.tar").stat().st_mode & 0o077 == 0

    production.run("restore", tmp_path / "first.tar")
    assert production.results("site") == clean.expected
    assert production.python("print(User.objects.get().check_password('a long test password'))") == "True"
    production.run("ingest", "other", daily_logs[0])
    with pytest.raises(AssertionError, match="already has sites"):
        production.run("restore", tmp_path / "first.tar")
    production.run("backup", tmp_path / "second.tar")

    embedded = Instance(tmp_path / "embedded")
    (tmp_path / "cut.tar").write_bytes((tmp_path / "second.tar").read_bytes()[:-200_000])
    with pytest.raises(AssertionError, match="cut short"):
        embedded.run("restore", tmp_path / "cut.tar")
    embedded.run("restore", tmp_path / "second.tar")
    # Forces the originals to be read again.
    embedded.python("Site.objects.update(staff=['203.0.113.9'])")
    embedded.run("mine", "site", "--min-support", "0.04")
    assert embedded.results("site") == clean.expected
