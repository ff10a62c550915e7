"""Finds every route in the resolver and asks for it as each kind of person, and with each kind of token.

A new route is covered at once. If it has a new parameter, add a real value for it to `objects_of`.
"""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import product
from urllib.parse import urlencode

from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from apps.accounts.invitations import invite
from apps.accounts.tokens import issue_token
from apps.advice.link_maps import save_link_map
from apps.goals.services import add_goal, add_table
from apps.jobs.inline import work
from apps.logs.services import add_file
from apps.mining.services import start_run
from apps.recommend.models import Evaluation
from apps.recommend.services import request_training, start_evaluation
from apps.sites.services import create_site
from tests.logs import line, log_of, visit
from weblogmine.middleware import POLICY

# The first site's name, pages, files and people all hold this word.
SECRET = "zebra"
VISITOR_ADDRESS = "198.18."

OPEN_TO_STRANGERS = {
    "accounts:setup", "accounts:join", "accounts:login", "accounts:forgotten", "accounts:new_password", "upkeep:health",
}  # fmt: skip
VIEWERS_MAY_POST = {"accounts:leave"}
OPEN_TO_SUGGEST_TOKENS = {"api:suggestions"}
NO_SUCH_CALL = {"api:api-root", "api:unknown"}
NOT_IDS = {"secret": "x", "uidb64": "x", "token": "x", "section": "people", "name": "a.log", "rest": "x"}
SHARED_PAGES = {"page": "/c", "if": "/d", "then": "/c"}
INLINE_SCRIPT = re.compile(r'<script(?![^>]*(src="/|type="application/json"))|<[^>]+\son[a-z]+=')


@dataclass(frozen=True)
class Route:
    name: str
    parameters: tuple[str, ...]
    is_call: bool

    @property
    def has_ids(self):
        return bool(set(self.parameters) - {"site", *NOT_IDS})


def routes(patterns, namespace="", parameters=(), text=""):
    for each in patterns:
        found, whole = (*parameters, *each.pattern.regex.groupindex), text + str(each.pattern)
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, f"{each.namespace}:" if each.namespace else namespace, found, whole)
        else:
            assert each.name, f"{whole} needs a name"
            yield Route(namespace + each.name, found, whole.startswith("api/v1/"))


def objects_of(site):
    """Parameter → value. A key may also be the start of a route's name and the parameter."""
    newer, older = site.runs.values_list("id", flat=True)
    return {
        "file_id": site.files.get().id,
        "run_id": newer,
        "job": site.jobs.first().id,
        "key": site.runs.current().advice.first().key,
        "membership_id": site.memberships.get(role="viewer").id,
        "invitation_id": site.invitations.get().id,
        "token_id": site.tokens.first().id,
        ("recommend:", "id"): site.evaluations.get().id,
        ("goals:goal", "id"): site.goals.get().id,
        ("goals:table", "id"): site.tables.get().id,
        "query": {"run": newer, "before": older, "after": newer, "file": site.files.get().id},
    }


def address(route, slug, objects):
    known = NOT_IDS | objects | {"site": slug}
    known |= {key[1]: value for key, value in objects.items() if type(key) is tuple and route.name.startswith(key[0])}
    assert set(route.parameters) <= set(known), f"objects_of has no value for {route}"
    return reverse(route.name, kwargs={name: known[name] for name in route.parameters})


class Tenant:
    """A site that has one of everything."""

    def __init__(self, slug, word):
        self.slug, self.site = slug, create_site(name=slug)
        self.site.name = word
        self.site.save()
        self.owner, self.viewer = (self._member(word, role) for role in ("owner", "viewer"))
        invite(self.site, inviter=self.owner, email=f"{word}@example.com", role="viewer")
        scopes = ("suggest", "read", "write")
        self.tokens = {scope: issue_token(self.site, creator=self.owner, name=word, scope=scope) for scope in scopes}
        self._analyse(word)
        self.objects = objects_of(self.site)

    def _member(self, word, role):
        user = User.objects.create(username=f"{word}-{role}")
        self.site.memberships.create(user=user, role=role)
        return user

    def _analyse(self, word):
        a, b, c, d = f"/{word}-a", f"/{word}-b", "/c", "/d"
        broken = [
            text
            for client in (f"{VISITOR_ADDRESS}9.{number}" for number in range(9))
            for text in (*visit([a], client=client), line(f"/{word}-gone", client=client, referrer=a, status=404))
        ]
        skipped = line("/", client=f"{VISITOR_ADDRESS}9.99", agent="Googlebot/2.1") + f"{VISITOR_ADDRESS}9.98 cut\n"
        log = log_of([[a, b], [c, d], [a, b, c]] * 15) + "".join([*broken, skipped]).encode()
        add_file(self.site, name=f"{word}.log", stream=BytesIO(log))
        work(self.site)
        self.site.refresh_from_db()
        start_run(self.site, trigger="api", min_confidence="0.6")
        work(self.site)
        add_goal(self.site, page=b)
        add_table(self.site, name=f"{word}.csv", content=ContentFile(word.encode() + b",y\n" + b"a,yes\nb,no\n" * 9))
        save_link_map(self.site, [ContentFile(f"source,target\n{a},{b}\n".encode(), name=f"{word}.csv")])
        start_evaluation(Evaluation(site=self.site, given=1, top=2, folds=2))
        request_training(self.site)
        work(self.site)


def all_rows():
    models = [model for model in apps.get_models() if model.__module__.startswith("apps.") or model is User]
    return {(model, *map(as_text, row)) for model in models for row in model.objects.values_list()}


def as_text(value):
    return str(bytes(value) if isinstance(value, memoryview) else value)


@contextmanager
def writes_undone():
    writes = []

    def record(execute, sql, *rest):
        if re.match("INSERT|UPDATE|DELETE", sql) and not re.search('django_session|axes_|SET "last_used"', sql):
            writes.append(sql)
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(record):
        yield writes
        transaction.set_rollback(True)


class Walk:
    def __init__(self):
        self.faults, self.cookies = [], {}
        self.first = Tenant("first", SECRET)
        self.firsts_rows = all_rows()
        self.second = Tenant("second", "okapi")

    def ask(self, who, method, path, *, statuses=None, hidden=(), may_write=False):
        """`who` is a user, a token or None. Whatever the request changes in the database is undone."""
        client = self._client(who)
        path, _, query = path.partition("?")
        body = "" if method == "GET" else "{}" if path.startswith("/api/v1/") else f"{query}&role=none&state=done"
        with writes_undone() as writes:
            response = client.generic(method, f"{path}?{query}", body, "application/x-www-form-urlencoded")
            text = response.getvalue().decode()
            harmed = writes and who == self.second.owner and not self.firsts_rows <= all_rows()
        status, is_page = response.status_code, "html" in response.get("Content-Type", "")
        checks = {
            f"answers {status}": status == 500 or (statuses and status not in statuses),
            f"shows one of {hidden}": any(word in text.lower() for word in hidden),
            f"writes: {writes[:1]}": writes and not may_write,
            "changes the other site": harmed,
            "has no content security policy": response.get("Content-Security-Policy") != POLICY,
            "has inline script": is_page and INLINE_SCRIPT.search(text),
        }
        self.faults += [f"{method} {path} as {who} {fault}" for fault, found in checks.items() if found]
        return response, text

    def _client(self, who):
        headers = {"Authorization": f"Bearer {who}"} if isinstance(who, str) else {}
        client = Client(raise_request_exception=False, headers=headers)
        if isinstance(who, User):
            if who not in self.cookies:
                login = User.objects.get(id=who.id).last_login
                client.force_login(who)
                User.objects.filter(id=who.id).update(last_login=login)
                self.cookies[who] = client.cookies["sessionid"].value
            client.cookies["sessionid"] = self.cookies[who]
        return client

    def path(self, route, slug="first", objects=None):
        objects = objects or self.first.objects
        return f"{address(route, slug, objects)}?{urlencode(objects['query'] | SHARED_PAGES)}"

    def as_owner(self, route):
        """Shows that the addresses are real, so that the refusals mean something. Returns what the owner sees."""
        statuses = {200, 204, 302, 405} if route.has_ids else None
        return self.ask(self.first.owner, "GET", self.path(route), statuses=statuses, may_write=True)[1]

    def as_stranger(self, route, method):
        is_open = route.name in OPEN_TO_STRANGERS
        response, _ = self.ask(None, method, self.path(route), hidden=[SECRET])
        if not is_open and not response.get("Location", "").startswith(reverse("accounts:login")):
            self.faults.append(f"{method} {route.name} does not send a stranger to sign in")

    def as_viewer(self, route, method):
        refused = method == "POST" and "site" in route.parameters and route.name not in VIEWERS_MAY_POST
        self.ask(
            self.first.viewer,
            method,
            self.path(route),
            statuses={403, 405} if refused else None,
            hidden=["okapi", VISITOR_ADDRESS, f"{SECRET}@"],
            may_write=method == "POST" and not refused,
        )

    def as_outsider(self, route, method):
        outsider, of_a_site = self.second.owner, "site" in route.parameters
        self.ask(outsider, method, self.path(route), statuses={404, 405} if of_a_site else None, hidden=[SECRET])
        if of_a_site:
            # A poll may answer 204: there is nothing to wait for.
            statuses = {204, 404, 405} if route.has_ids else None
            borrowed = self.path(route, "second")
            self.ask(outsider, method, borrowed, statuses=statuses, hidden=[SECRET], may_write=not route.has_ids)

    def with_tokens(self, route, method):
        path, tokens = self.path(route), self.first.tokens
        allowed, _ = self.ask(tokens["write"], method, path, statuses={200, 202, 404, 405}, may_write=method != "GET")
        if allowed.status_code == 405 or route.name in NO_SUCH_CALL:
            return
        if allowed.status_code == 404:
            self.faults.append(f"{method} {path} is not found with the site's own token")
        for nobody in (None, self.first.owner, "wlm_write_unknown"):
            self.ask(nobody, method, path, statuses={401}, hidden=[SECRET])
        self.ask(tokens["read"], method, path, statuses={200 if method == "GET" else 403}, hidden=[VISITOR_ADDRESS])
        public = route.name in OPEN_TO_SUGGEST_TOKENS
        self.ask(tokens["suggest"], method, path, statuses={200 if public else 403})
        for scope, token in tokens.items():
            statuses = {401} if not public else {200} if scope == "suggest" else {403}
            self.ask(None, method, f"{path}&token={token}", statuses=statuses)
        for token in self.second.tokens.values():
            statuses = {403, 404} if route.has_ids else None
            self.ask(token, method, path, statuses=statuses, hidden=[SECRET], may_write=method != "GET")


def test_nobody_reaches_what_is_not_theirs(db):
    walk, every = Walk(), list(routes(get_resolver().url_patterns))
    pages, calls = ([route for route in every if route.is_call == wanted] for wanted in (False, True))
    seen = "".join(walk.as_owner(route) for route in pages)
    assert all(word in seen for word in (f"/{SECRET}-a", f"{SECRET}.log", f"{SECRET}@", VISITOR_ADDRESS))
    for route, method in product(pages, ("GET", "POST")):
        walk.as_stranger(route, method)
        walk.as_viewer(route, method)
        walk.as_outsider(route, method)
    for route, method in product(calls, ("GET", "POST", "PUT", "PATCH", "DELETE")):
        walk.with_tokens(route, method)
    assert not walk.faults, "\n".join(walk.faults)
