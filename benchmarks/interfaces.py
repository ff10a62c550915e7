"""Each feature through each interface of a real server: uploads, every page that links lead to, the API, commands."""

import argparse
import html
import re
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urljoin, urlsplit

from benchmarks.harness import scratch, weblogmine
from benchmarks.inputs import write_days
from benchmarks.running import running, set_up_django, wait_for_jobs

API_CALLS = ("status", "files", "runs", "rules", "advice", "suggestions?page=/", "related-pages")
Timings = Iterator[tuple[str, float]]


class Visitor:
    """The owner of a new site, signed in and holding a token."""

    def __init__(self, address: str) -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        from apps.accounts.access import add_owner
        from apps.accounts.tokens import issue_token
        from apps.sites.services import create_site

        self.site: Any = create_site(name="interfaces")
        user, browser = User.objects.create(username=self.site.folder), Client()
        add_owner(user, self.site)
        browser.force_login(user, "django.contrib.auth.backends.ModelBackend")
        self._connection = HTTPConnection(urlsplit(address).netloc)
        self._headers = {
            "Cookie": f"sessionid={browser.cookies['sessionid'].value}; csrftoken={'0' * 32}",
            "X-CSRFToken": "0" * 32,
            "Authorization": f"Bearer {issue_token(self.site, creator=user, name='benchmark', scope='write')}",
        }

    def ask(self, path: str, method: str = "GET", body: bytes | None = None, kind: str = "text/plain") -> bytes:
        self._connection.request(method, path, body, self._headers | {"Content-Type": kind})
        response = self._connection.getresponse()
        content = response.read()
        if response.status >= 400:
            raise SystemExit(f"{path} answered {response.status}: {content[:200]!r}")
        return content

    def time(self, path: str) -> float:
        times = []
        for _ in range(5):
            start = time.perf_counter()
            self.ask(path)
            times.append(time.perf_counter() - start)
        return median(times)


def upload_by_api(visitor: Visitor, files: list[Path]) -> None:
    for path in files:
        visitor.ask(f"/api/v1/uploads/{path.name}?mine={path == files[-1]}", "PUT", path.read_bytes())


def upload_by_form(visitor: Visitor, files: list[Path]) -> None:
    from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

    def send(**fields: object) -> None:
        body = encode_multipart(BOUNDARY, fields)
        visitor.ask(f"/sites/{visitor.site.slug}/logs/upload/", "POST", body, MULTIPART_CONTENT)

    for path in files:
        with path.open("rb") as stream:
            send(files=stream, more=1)
    send()


def pages(visitor: Visitor) -> Timings:
    """The first address found for each view."""
    from django.urls import resolve

    root = f"/sites/{visitor.site.slug}/"
    waiting, seen = [root], {"logs:download"}
    while waiting:
        address = waiting.pop(0)
        if (view := resolve(urlsplit(address).path).view_name) not in seen:
            seen.add(view)
            links = re.findall(r'href="([^"#]+)', visitor.ask(address).decode(errors="replace"))
            waiting += [link for text in links if (link := urljoin(address, html.unescape(text))).startswith(root)]
            yield f"Page {view}", visitor.time(address)


def timings(address: str, files: list[Path]) -> Timings:
    from apps.goals.services import add_goal
    from weblogmine.engine.simulate.sample import SAMPLE_GOAL

    for label, upload in (("Form", upload_by_form), ("API", upload_by_api)):
        visitor, start = Visitor(address), time.perf_counter()
        upload(visitor, files)
        wait_for_jobs(visitor.site, after_run=False)
        yield f"{label} upload, until advice is on show", time.perf_counter() - start
        wait_for_jobs(visitor.site, after_run=True)
    add_goal(visitor.site, page=SAMPLE_GOAL)
    wait_for_jobs(visitor.site, after_run=True)
    yield from ((f"Job {job.kind}", job.seconds) for job in visitor.site.jobs.exclude(group__regex="^(logs|run-)"))
    yield from pages(visitor)
    yield from ((f"API {call}", visitor.time(f"/api/v1/{call}")) for call in API_CALLS)
    for table in ("files", "sessions", "itemsets", "rules", "advice"):
        yield f"Command export {table}", weblogmine("export", visitor.site.slug, table).seconds
    yield "Command mine, nothing new", weblogmine("mine", visitor.site.slug).seconds
    yield "Command evaluate", weblogmine("evaluate", visitor.site.slug).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[20_000, 2_000_000])
    options = parser.parse_args()
    with scratch() as folder:
        set_up_django()
        with running("serve", "--port", "0") as server:
            assert server.stdout
            address = server.stdout.readline().split()[3]
            for lines in options.lines:
                print(f"\n{lines:,} lines")
                days = max(7, lines // 285_000)
                for label, seconds in timings(address, write_days(folder / str(lines), lines=lines, days=days)):
                    print(f"{label:44}{1000 * seconds:8.0f} ms", flush=True)


if __name__ == "__main__":
    main()
