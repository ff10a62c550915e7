import json
import subprocess
import sys
from datetime import timedelta

import pytest
from django.urls import reverse

from apps.accounts.tokens import issue_token
from apps.jobs.inline import work
from apps.jobs.models import Job
from apps.logs.services import delete_file
from apps.recommend import training
from apps.recommend.models import LiveModel
from apps.recommend.services import request_training
from apps.sites.storage import names_in
from tests.logs import NOON, log_of
from weblogmine.engine.recommend.catalogue import MODELS
from weblogmine.engine.simulate.faults import Plan
from weblogmine.engine.simulate.logtext import log_text
from weblogmine.engine.simulate.traffic import simulate

HOSTILE = "/<img src=x onerror=alert(1)>".replace(" ", "%20")
SESSIONS = (
    [["/", "/tents", "/poles", "/account/orders"]] * 20
    + [["/", "/caf%C3%A9", "/beans", HOSTILE]] * 15
    + [["/tents", "/draft"]] * 5
)


@pytest.fixture
def trained(site, upload):
    upload(site, log_of(SESSIONS))
    return site


@pytest.fixture
def ask(site, owner, client):
    token = issue_token(site, creator=owner, name="live", scope="suggest")
    return lambda *pages, **more: client.get(reverse("api:suggestions"), {"token": token, "page": pages, **more})


def offered(response):
    return [each["page"] for each in response.json()["suggestions"]]


def url(name, site):
    return reverse(f"recommend:{name}", args=[site.slug])


def test_an_upload_trains_a_model_that_answers_any_origin(trained, ask, django_assert_num_queries):
    with django_assert_num_queries(2):
        response = ask("/", "/tents", top=1)
    assert offered(response) == ["/poles"]
    assert response["Access-Control-Allow-Origin"] == "*"
    for spelling in ("/café/", "/caf%C3%A9/index.html", "https://www.example.com/café?utm_source=x#top", "/CAFÉ"):
        assert ask(spelling).json() == ask("/café").json()
    assert "/beans" in offered(ask("/café", top=2))


def test_private_and_rare_pages_are_neither_offered_nor_confirmed(trained, ask, owner_client):
    unknown = ask("/no-such-page", top=50)
    assert unknown.json()["model"] == "popular"
    assert offered(unknown)[:3] == ["/", "/tents", "/poles"]
    assert ask("/account/orders", top=50).json() == ask("/draft", top=50).json() == unknown.json()
    related = json.loads(b"".join(owner_client.get(url("related", trained))))
    assert related["/tents"] == ["/poles"]
    for text in (unknown.text, ask("/tents", "/poles", top=50).text, json.dumps(related)):
        assert "account" not in text and "draft" not in text


def test_a_group_of_pages_is_understood_but_never_offered(site, upload, ask):
    site.page_groups = ["/products/*"]
    site.save()
    upload(site, log_of([[f"/products/{n}", "/delivery"] for n in range(20)] + [["/about"]] * 30))
    assert offered(ask("/products/99", top=1)) == ["/delivery"]
    assert offered(ask("/delivery")) == ["/about"]


def test_the_public_token_opens_nothing_else(trained, owner, client):
    def related(scope):
        token = issue_token(trained, creator=owner, name=scope, scope=scope)
        return client.get(reverse("api:related_pages"), headers={"Authorization": f"Bearer {token}"})

    assert related("suggest").status_code == 403
    assert related("read").json()["/tents"] == ["/poles"]
    assert client.get(reverse("api:suggestions")).status_code == 401


def test_bad_questions_and_an_untrained_site(ask):
    assert ask("/a").status_code == 409
    assert ask("/a", top=0).status_code == ask(*["/a"] * 101).status_code == ask("/" * 2001).status_code == 422


def test_odd_addresses_fall_back(trained, ask):
    for address in ("", "?", "#", "%", "\0", "http://", "/%FF", "\\x"):
        assert offered(ask(address)), address


def test_the_pages_explain_and_escape(trained, client, viewer, outsider):
    client.force_login(viewer)
    playground = client.get(url("playground", trained), {"page": ["/tents/", "/nowhere"]})
    rows = {row["page"]: row for row in playground.context["suggestions"]}
    assert [(reason.page, reason.both, reason.sessions) for reason in rows["/poles"]["reasons"]] == [("/tents", 20, 25)]
    assert rows["/account/orders"]["private"]
    assert [each["known"] for each in playground.context["chosen"]] == [True, False]
    segments = client.get(url("segments", trained))
    assert [each["sessions"] for each in segments.context["segments"]] == [20, 15, 5]
    for page in (playground, segments):
        assert "&lt;img" in page.text and "<img src=x" not in page.text
    assert "&lt;script" in client.get(url("publish", trained)).text
    assert client.post(url("train", trained)).status_code == 403
    client.force_login(outsider)
    assert {client.get(url(name, trained)).status_code for name in ("playground", "related", "segments")} == {404}


def test_commands_leave_training_to_the_button(site, command, tmp_path, owner_client):
    assert "No sessions yet" in owner_client.get(url("playground", site)).text
    (tmp_path / "a.log").write_bytes(log_of(SESSIONS))
    command("ingest", site.slug, tmp_path / "a.log")
    command("mine", site.slug)
    assert "Train now" in owner_client.get(url("playground", site)).text
    owner_client.post(url("train", site))
    assert owner_client.get(url("progress", site)).status_code == 200
    work(site)
    assert owner_client.get(url("progress", site)).status_code == 204
    assert LiveModel.objects.get().session_count == len(SESSIONS)


def test_the_model_follows_the_data(trained, upload, ask):
    upload(trained, log_of([["/kayaks", "/paddles"]] * 15, NOON + timedelta(days=1)), name="next.log")
    assert offered(ask("/kayaks", top=1)) == ["/paddles"]
    request_training(trained)
    work(trained)
    assert len({name.rpartition("/")[0] for name in names_in(trained.path("recommend"))}) == 2
    for file in trained.files.all():
        delete_file(file)
    work(trained)
    assert ask("/kayaks").status_code == 409
    assert names_in(trained.path("recommend")) == []


def test_an_attempt_that_wakes_after_its_successor_leaves_the_live_model_alone(trained, ask, monkeypatch):
    build = training._build

    def build_and_stall(job, visits):
        fields = build(job, visits)
        monkeypatch.undo()
        Job.objects.filter(id=job.id).update(state=Job.State.QUEUED)
        work(trained)
        return fields

    monkeypatch.setattr(training, "_build", build_and_stall)
    job = request_training(trained)
    work(trained)
    live = LiveModel.objects.get()
    assert live.folder.endswith(f"{job.id}-2")
    assert live.related_path in names_in(trained.path("recommend"))
    assert "/poles" in offered(ask("/tents"))


def test_the_snippet_has_the_public_address_however_the_owner_came(trained, owner_client, settings):
    settings.PUBLIC_URL, settings.PUBLIC_URL_IS_SET = "https://stats.example.com", True
    assert "https://stats.example.com/api/v1/suggestions" in owner_client.get(url("publish", trained)).text


def test_a_model_from_another_version_waits_to_be_trained_again(trained, ask):
    LiveModel.objects.update(layout=0)
    assert ask("/tents").status_code == 409
    request_training(trained)
    work(trained)
    assert "/poles" in offered(ask("/tents"))


def test_serving_imports_neither_numba_nor_scipy_stats():
    script = (
        "import sys, django; django.setup(); import apps.recommend.playground, apps.recommend.api;"
        "from weblogmine.engine.recommend.catalogue import model_class;"
        f"[model_class(name) for name in {list(MODELS)}]; print(*{{'numba', 'scipy.stats'}} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_planted_audiences_are_recovered_from_a_log(site, upload):
    simulation = simulate("blog", pages=150, sessions=1200, days=2, plan=Plan(0, 0, 0, 0, 0, hubs=3, share=0.04))
    upload(site, log_text(simulation))
    found = [{each["page"] for each in segment["pages"]} for segment in LiveModel.objects.get().segments]
    hubs = [set(hub) for hub in simulation.answers["hub"]]
    assert all(any(hub <= pages and sum(bool(pages & other) for other in hubs) == 1 for pages in found) for hub in hubs)
