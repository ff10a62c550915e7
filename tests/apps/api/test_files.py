import errno
import gzip
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.jobs.inline import work
from apps.logs.originals import original_blocks
from apps.logs.services import SAMPLE_NAME, add_file
from tests.logs import log_of

LOG = log_of([["/", "/a"], ["/", "/b"], ["/a"]])
CURL_DEFAULT = "application/x-www-form-urlencoded"


def stored(site):
    return {file.name: b"".join(original_blocks(file)) for file in site.files.all()}


def test_upload_then_watch_the_file(api, site):
    answer = api.put("/api/v1/uploads/access.log.gz?mine=false", gzip.compress(LOG))
    assert (answer.status_code, answer.json()["new"], answer.json()["file"]["state"]) == (202, True, "waiting")
    work(site)
    file = api.get(f"/api/v1/files/{answer.json()['file']['id']}").json()
    assert (file["name"], file["state"], file["lines"], file["page_views"]) == ("access.log.gz", "read", 10, 5)
    assert not site.runs.exists()


def test_a_large_raw_body_is_kept_byte_for_byte_and_a_repeat_changes_nothing(api, site):
    body = LOG * 3000
    answers = [api.post("/api/v1/files?name=a.log", body, content_type=CURL_DEFAULT).json() for _ in range(2)]
    assert [upload["new"] for (upload,) in answers] == [True, False]
    assert stored(site) == {"a.log": body}


def test_a_form_may_hold_several_files_under_any_names(api, site):
    parts = [SimpleUploadedFile(f"{number}.log", LOG * number) for number in (1, 2, 3)]
    assert len(api.post("/api/v1/files", {"file": parts[:2], "other": parts[2]}).json()) == 3
    assert stored(site) == {f"{number}.log": LOG * number for number in (1, 2, 3)}


@pytest.mark.parametrize("content_type", [CURL_DEFAULT, "multipart/form-data; boundary=x"])
def test_the_body_of_a_refused_call_is_never_read(client, db, content_type):
    body = BytesIO(LOG)
    answer = client.generic("POST", "/api/v1/files", LOG, content_type, **{"wsgi.input": body})
    assert (answer.status_code, body.tell()) == (401, 0)


def test_bad_uploads_say_why_and_store_nothing(api, site):
    assert "holds no file" in api.post("/api/v1/files", {"file": "access.log"}).json()["detail"]
    assert "boundary" in api.generic("POST", "/api/v1/files", LOG, "multipart/form-data").json()["detail"]
    assert "no body" in api.put("/api/v1/uploads/a.log").json()["detail"]
    assert not site.files.exists()


def test_a_site_takes_more_of_what_it_holds(api, site):
    api.put("/api/v1/uploads/1.txt?baskets=true", b"1 2\n")
    assert api.put("/api/v1/uploads/2.txt", b"1 3\n").status_code == 202
    refusal = api.put("/api/v1/uploads/a.log?baskets=false", LOG)
    assert refusal.status_code == 400
    assert refusal.json()["detail"].startswith("a.log: the site example.com holds baskets")


def test_a_real_log_replaces_the_sample(api, site):
    add_file(site, name=SAMPLE_NAME, stream=BytesIO(LOG * 2))
    api.put("/api/v1/uploads/a.log", LOG)
    assert stored(site) == {"a.log": LOG}


def test_a_full_disk_is_named(api, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("apps.logs.services.store_original", full)
    answer = api.put("/api/v1/uploads/a.log", LOG)
    assert answer.status_code == 507
    assert "disk is full" in answer.json()["detail"]


def test_following_next_gives_every_file_once(api):
    for number in range(5):
        api.put(f"/api/v1/uploads/{number}", LOG * (number + 1))
    address, pages = "/api/v1/files?limit=2", []
    while address:
        page = api.get(address).json()
        address = page["next"]
        pages.append((page["count"], [file["name"] for file in page["items"]]))
    assert pages == [(5, ["4", "3"]), (5, ["2", "1"]), (5, ["0"])]


@pytest.mark.parametrize("query", ["limit=0", "limit=1001", "limit=many", "offset=-1", f"offset={10**30}"])
def test_paging_is_bounded(api, query):
    answer = api.get(f"/api/v1/files?{query}")
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith(query.partition("=")[0] + ": ")
