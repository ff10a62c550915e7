import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.instance import Instance

pytestmark = pytest.mark.services


@pytest.fixture
def bucket(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")
    yield boto3.resource("s3").create_bucket(Bucket="logs")
    server.stop()


def test_machines_that_share_only_a_database_and_a_bucket(bucket, postgres, tmp_path, daily_logs, clean):
    shared = {"DATABASE_URL": postgres.new_database(), "WEBLOGMINE_S3_BUCKET": bucket.name}
    first, second = Instance(tmp_path / "first", **shared), Instance(tmp_path / "second", **shared)
    first.run("ingest", "site", *daily_logs)
    second.run("mine", "site", "--min-support", "0.04")
    assert first.results("site") == clean.expected
    mapped = "import apps.dashboard.results as r; print(len(r.results_of(Run.objects.get()).trails))"
    assert int(first.python(mapped)) == len(clean.expected["sessions"])
    assert not list(tmp_path.rglob("*.parquet"))
    assert list(bucket.objects.all())
    second.python("from apps.sites.services import delete_site; delete_site(Site.objects.get())")
    assert not list(bucket.objects.all())
