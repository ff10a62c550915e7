import io
import zipfile
from datetime import timedelta
from functools import partial

import pytest
from django.urls import reverse

from apps.jobs.inline import work
from apps.logs.models import Session
from apps.sites.forms.sections import SECTIONS
from apps.sites.forms.visitors import PeopleForm
from apps.sites.models import Site
from tests.logs import NOON, line, log_of

LOG = log_of([["/", "/product/1", "/product/2", "/internal/x"]] * 3)


@pytest.fixture
def upload(upload):
    return partial(upload, mine=False)


def section(site, name):
    return reverse("sites:section", args=[site.slug, name])


def pages(site):
    return {session.pages for session in Session.objects.filter(segment__site=site, reason="")}


def test_a_user_without_sites_is_led_to_make_one_and_owns_it(client, django_user_model):
    user = django_user_model.objects.create_user("new")
    client.force_login(user)
    assert client.get("/").url == reverse("sites:create")
    assert client.post(reverse("sites:create"), {"name": "Shop", "time_zone": "Mars/Base"}).status_code == 200
    answer = client.post(reverse("sites:create"), {"name": "Shop", "time_zone": "america/new york"})
    site = Site.objects.get(memberships__user=user, memberships__role="owner")
    assert site.time_zone == "America/New_York"
    assert "Try a sample log" in client.get(answer.url).text


def test_the_list_holds_only_your_sites(owner_client, site, outsider, upload):
    upload(site, LOG)
    text = owner_client.get("/").text
    assert "3 sessions, up to 10 Mar 2026" in text
    assert "example.org" not in text


def test_every_setting_is_in_a_section_that_saves_it_unchanged(client, admin_user, site, settings):
    settings.WATCH_ROOT = "/var/log"
    client.force_login(admin_user)
    before, shown = Site.objects.values().get(), set()
    for name in SECTIONS:
        form = client.get(section(site, name)).context["form"]
        shown |= set(form.fields)
        values = {field.name: "" if field.value() is None else field.value() for field in form}
        assert client.post(section(site, name), values).status_code == 302
    assert Site.objects.values().get() == before
    editable = {field.name for field in Site._meta.fields if field.editable}
    assert editable - shown == {"id", "slug", "created", "holds_baskets"}


@pytest.mark.parametrize(
    ("name", "field", "value", "message"),
    [
        ("mining", "min_support", "5", "share from 0 to 1"),
        ("mining", "max_length", "0", "from 1 to"),
        ("sessions", "timeout_minutes", "999", "240"),
        ("sessions", "session_cookie", "sid=1", "name alone"),
        ("hosts", "hosts", "a.com, b.com", "not a host name"),
        ("pages", "page_groups", "product/*", "must start with /"),
        ("pages", "page_parameters", "sku=1", "without its value"),
        ("people", "staff", "10.0.0.0/33", "not an address or range"),
        ("people", "always_robots", "x\n" * 501, "at most 500"),
        ("format", "server_format", "hello", "names no field"),
    ],
)
def test_a_bad_value_is_explained(owner_client, site, name, field, value, message):
    assert message in owner_client.post(section(site, name), {field: value}).context["form"].errors[field][0]


def test_the_longest_patterns_allowed_still_work(owner_client, site, upload):
    upload(site, LOG)
    patterns = "\n".join(f"/é{number}*a*b*c*d*end" for number in range(500))
    assert owner_client.post(section(site, "pages"), {"excluded_pages": patterns, "page_groups": patterns}).url
    work(site)
    assert site.files.get().page_views == 12


def test_patterns_are_previewed_and_then_reshape_stored_files(owner_client, site, upload):
    upload(site, LOG)
    values = {"page_groups": "https://example.com/product/*\r\n/none/*", "excluded_pages": "/internal/*"}
    effects = owner_client.post(section(site, "pages"), values | {"preview": ""}).context["effects"]
    assert [(e.pattern, e.pages, e.views) for e in effects] == [
        ("/internal/*", 1, 3),
        ("/product/*", 2, 6),
        ("/none/*", 0, 0),
    ]
    assert Site.objects.get().page_groups == []
    owner_client.post(section(site, "pages"), values)
    work(site)
    assert pages(site) == {"/\n/product/*"}


def test_a_suggested_parameter_is_kept_in_one_click(owner_client, site, upload):
    upload(
        site, "".join(line(f"/?sku={n % 2}", NOON + timedelta(seconds=n), f"192.0.2.{n}") for n in range(8)).encode()
    )
    assert "Keep sku" in owner_client.get(section(site, "pages")).text
    owner_client.post(reverse("sites:add_entry", args=[site.slug]), {"field": "page_parameters", "entry": "sku"})
    work(site)
    assert pages(site) == {"/?sku=0", "/?sku=1"}
    assert "Keep sku" not in owner_client.get(section(site, "pages")).text


def test_a_pasted_format_is_previewed_on_the_refused_file_and_then_reads_it(owner_client, site, upload):
    assert upload(site, b"200|/a|192.0.2.1|2026-03-10T12:00:00+00:00|GET\n").state == "refused"
    values = {"server_format": "log_format own '$status|$request_uri|$remote_addr|$time_iso8601|$request_method';"}
    (request,) = owner_client.post(section(site, "format"), values | {"preview": ""}).context["trial"].requests
    assert (request["time"], request["target"]) == (NOON, "/a")
    assert (
        owner_client.post(section(site, "format"), values | {"preview": "", "trial_lines": "x"}).context["trial"].error
    )
    owner_client.post(section(site, "format"), values)
    work(site)
    assert pages(site) == {"/a"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_preview_finds_the_requests_in_an_archive_and_says_when_a_format_misses(
    owner_client, site, upload, encoding
):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("README", "Logs of March\n")
        members.writestr("web.log", ("Starting up\n" * 30 + line("/a") * 1000).encode(encoding))
    upload(site, archive.getvalue())
    values = {"server_format": "$status|$request|$remote_addr|$time_iso8601", "preview": ""}
    page = owner_client.post(section(site, "format"), values)
    assert [request["target"] for request in page.context["trial"].requests] == ["/a"] * 10
    assert "fits none of these lines" in page.text


def test_only_the_admin_points_a_site_at_the_watched_folder(owner_client, site, settings):
    settings.WATCH_ROOT = "/var/log"
    owner_client.post(section(site, "schedule"), {"schedule": "weekly", "schedule_time": "04:00", "watch_pattern": "*"})
    site.refresh_from_db()
    assert (site.schedule, site.watch_pattern) == ("weekly", "")


def test_a_viewer_sees_no_address_and_changes_nothing(client, viewer, site):
    Site.objects.update(staff=["203.0.113.77"])
    client.force_login(viewer)
    assert "203.0.113.77" not in client.get(section(site, "people")).text
    for address in (
        section(site, "people"),
        *(reverse(f"sites:{v}", args=[site.slug]) for v in ("add_entry", "delete")),
    ):
        assert client.post(address, {"name": site.name}).status_code == 403


def test_deleting_a_site_takes_its_name(owner_client, site):
    address = reverse("sites:delete", args=[site.slug])
    owner_client.post(address, {"name": "other"})
    assert Site.objects.exists()
    owner_client.post(address, {"name": site.name})
    assert not Site.objects.exists()


def test_a_guessed_spam_host_is_shown_and_can_be_overruled():
    site = Site(
        guesses={"spam_sources": ["seo.example.org", "friend.example.org"]}, always_people=["friend.example.org"]
    )
    assert site.session_settings().spam_sources == ("seo.example.org",)
    assert "referrer spam: seo.example.org." in PeopleForm(instance=site).fields["always_people"].help_text
