"""The product's own web server on a loopback port, and the lines that the token page offers to copy."""

import errno
import html
import re
import shutil
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from threading import Thread
from types import SimpleNamespace

import pytest
from waitress.buffers import OverflowableBuffer, TempfileBasedBuffer

from apps.accounts.tokens import issue_token
from apps.logs.originals import original_blocks
from apps.upkeep.large_bodies import STRANGER_BYTES
from apps.upkeep.webserver import open_server
from tests.logs import log_of

pytestmark = pytest.mark.django_db(transaction=True)
LOG = log_of([["/", "/a"]]) * 5000


@pytest.fixture
def port(settings, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setitem(settings.DATABASES["default"], "CONN_MAX_AGE", 0)
    server = open_server("127.0.0.1", 0)
    settings.PUBLIC_URL = f"http://127.0.0.1:{server.effective_port}"
    thread = Thread(target=server.run, daemon=True)
    thread.start()
    yield int(server.effective_port)
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
    thread.join(5)


@pytest.fixture
def spooled(monkeypatch):
    sizes, append = [], OverflowableBuffer.append
    monkeypatch.setattr(OverflowableBuffer, "append", lambda self, data: (sizes.append(len(data)), append(self, data)))
    return sizes


def put(port, body, **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=20)) as connection:
        connection.request("PUT", "/api/v1/uploads/a.log", body, headers)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()


def offered(client, name):
    page = client.post("/sites/example.com/tokens/", {"name": "web1", "scope": "write"}).text
    return html.unescape(re.search(f'<pre id="{name}">(.*?)</pre>', page, re.DOTALL)[1])


def contents(site):
    return [b"".join(original_blocks(file)) for file in site.files.all()]


def test_a_chunked_upload_arrives_whole(port, site, token):
    chunks = (LOG[start : start + 70001] for start in range(0, len(LOG), 70001))
    assert put(port, chunks, Authorization=f"Bearer {token}")[0] == 202
    assert contents(site) == [LOG]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_strangers_upload_is_answered_without_being_spooled(port, site, owner, spooled, chunked):
    public = issue_token(site, creator=owner, name="public", scope="suggest")
    status, text = put(port, iter([LOG]) if chunked else LOG, Authorization=f"Bearer {public}", Cookie="sessionid=none")
    assert (status, "write token" in text) == (401, True)
    assert sum(spooled) < 1.1 * STRANGER_BYTES < len(LOG) / 2


def test_a_stranger_who_asks_first_need_not_send_the_body(port):
    assert put(port, None, **{"Content-Length": str(10**9), "Expect": "100-continue"})[0] == 401


def test_a_signed_in_browser_may_send_a_large_body(port, owner_client, spooled):
    put(port, LOG, Cookie=f"sessionid={owner_client.session.session_key}")
    assert sum(spooled) > len(LOG)


@pytest.mark.parametrize("chunked", [False, True])
def test_a_disk_that_fills_during_an_upload_is_named(port, site, token, monkeypatch, chunked):
    def full(buffer, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(TempfileBasedBuffer, "append", full)
        status, text = put(port, iter([LOG]) if chunked else LOG, Authorization=f"Bearer {token}")
    assert (status, "disk is full" in text, contents(site)) == (507, True, [])
    assert put(port, LOG, Authorization=f"Bearer {token}")[0] == 202


def test_a_body_that_cannot_fit_is_not_spooled(port, token, spooled, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=len(LOG) - 1))
    assert put(port, LOG, Authorization=f"Bearer {token}")[0] == 507
    assert sum(spooled) < 1000


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_offered_curl_line_uploads(port, site, owner_client, tmp_path):
    (tmp_path / "access.log").write_bytes(LOG)
    subprocess.run(offered(owner_client, "curl"), shell=True, cwd=tmp_path, check=True, env={"PATH": "/usr/bin:/bin"})
    assert contents(site) == [LOG]
    assert site.files.get().name == "access.log"


@pytest.mark.system
def test_the_offered_hook_uploads_what_logrotate_rotates(port, site, owner_client, tmp_path):
    (tmp_path / "access.log").write_bytes(LOG)
    hook = offered(owner_client, "hook").replace("/var/log/nginx", str(tmp_path))
    (tmp_path / "conf").write_text(f"{tmp_path}/*.log {{\nrotate 3\ncompress\ndelaycompress\nsharedscripts\n{hook}\n}}")
    (tmp_path / "conf").chmod(0o600)
    rotate = ["logrotate", "--force", "--state", "state", "conf"]
    subprocess.run(rotate, cwd=tmp_path, check=True, env={"PATH": "/usr/sbin:/usr/bin:/bin"})
    assert contents(site) == [LOG]
    assert re.fullmatch(r"access-\d{4}-\d\d-\d\d\.log", site.files.get().name)
