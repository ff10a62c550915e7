"""What a release stored opens, whole, in every later one. A release's folder never changes once it is out."""

import gzip
import html
import json
import re
from datetime import datetime
from pathlib import Path
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests.instance import Instance, call_api
from tests.logs import log_of

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())
SITE, TOKEN = "example.com", "a-test-token"
ACCOUNT = {"username": "owner", "password": "a long test password"}
# Written when shown, so a later release may word them better.
SENTENCES = {"advice", "reason"}


def recorded(release, table):
    with gzip.open(release / f"{table}.jsonl.gz") as rows:
        return [{key: value for key, value in json.loads(row).items() if key not in SENTENCES} for row in rows]


def counts(rules):
    return {(tuple(rule["antecedent"]), tuple(rule["consequent"])): rule["count"] for rule in rules}


def signed_in(address):
    browser = build_opener(HTTPCookieProcessor())
    csrf = re.search(r'"csrfmiddlewaretoken" value="(\w+)"', browser.open(f"{address}/sign-in/").read().decode())[1]
    browser.open(f"{address}/sign-in/", urlencode(ACCOUNT | {"csrfmiddlewaretoken": csrf}).encode())
    return browser


def linked_pages(browser, start):
    """Path → text of everything that links lead to. An error status raises."""
    pages, waiting = {}, [start]
    while waiting:
        address = waiting.pop()
        if address.startswith(start) and (path := urlsplit(address).path) not in pages:
            pages[path] = browser.open(address).read().decode(errors="replace")
            waiting += [urljoin(address, html.unescape(link)) for link in re.findall(r'href="([^"#]+)', pages[path])]
    return pages


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_releases_data_is_whole_and_can_be_built_on(release, tmp_path):
    with Instance(tmp_path) as instance:
        instance.run("restore", release / "backup.tar.gz")
        for table in ("files", "sessions", "rules", "advice"):
            expected = recorded(release, table)
            assert [{key: row[key] for key in expected[0]} for row in instance.export(SITE, table)] == expected != []

        instance.start("web", "--port", "0")
        address = instance.address()
        assert call_api(address, TOKEN, "suggestions?page=/") == json.loads((release / "suggestions.json").read_text())
        pages = linked_pages(signed_in(address), f"{address}/sites/{SITE}/")
        assert {f"/sites/{SITE}/{path}" for path in ("rule/", "graph/", "runs/compare/", "goals/1/")} <= set(pages)
        assert "/checkout/thank-you" in pages[f"/sites/{SITE}/goals/1/"]

        before = call_api(address, TOKEN, "status")["current_run"]
        instance.run("mine", SITE)
        assert call_api(address, TOKEN, "status")["current_run"] > before
        assert counts(instance.export(SITE, "rules")) == counts(recorded(release, "rules"))
        assert {"done", "dismissed"} <= {item["state"] for item in instance.export(SITE, "advice")}

        # On a day that the release stored, so that its parsed requests are cut again.
        sessions = recorded(release, "sessions")
        start = datetime.fromisoformat(sessions[-1]["start"])
        (tmp_path / "late.log").write_bytes(log_of([["/late", "/comer"]] * 40, start))
        instance.run("ingest", SITE, "late.log")
        instance.run("mine", SITE)
        old = [session["pages"] for session in instance.export(SITE, "sessions") if "/late" not in session["pages"]]
        assert old == [session["pages"] for session in sessions]
        assert counts(instance.export(SITE, "rules"))[("/late",), ("/comer",)] == 40
