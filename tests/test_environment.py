import pytest

from tests.instance import Instance


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "postgress://user:s3cr3t@db/logs"),
        ("DATABASE_URL", "postgres://user:s3cr3t/x@db/logs"),
        ("REDIS_URL", "localhost:6379"),
        ("EMAIL_URL", "garbage"),
        ("WEBLOGMINE_URL", "https://logs.example.com:x"),
        ("WEBLOGMINE_URL", "https://example.com/logs"),
        ("WEBLOGMINE_WATCH_ROOT", "absent"),
        ("WEBLOGMINE_CONCURRENCY", "0"),
    ],
)
def test_a_malformed_setting_is_named_without_its_password(tmp_path, name, value):
    with pytest.raises(AssertionError) as refusal:
        Instance(tmp_path, **{name: value}).run("export", "site", "files")
    message = str(refusal.value)
    assert message.startswith(f"weblogmine: {name} must")
    assert "s3cr3t" not in message
