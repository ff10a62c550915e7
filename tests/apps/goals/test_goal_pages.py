import csv
import io
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.goals.services import add_goal, add_table
from apps.jobs.inline import work
from apps.mining.services import start_run
from tests.logs import log_of
from weblogmine.engine import tables
from weblogmine.engine.simulate.logtext import log_text
from weblogmine.engine.simulate.traffic import simulate

SESSIONS = [["/", "/a", "/thanks"]] * 3 + [["/", "/b"]] * 9
ORDERS = "Orders\n\nbooks;<i>toys</i>;profit\n" + "".join(f"{n % 2 * 12},5;{n % 3};{n % 2 * 9}\n" for n in range(200))


@pytest.fixture(autouse=True)
def no_other_app_follows_a_run(monkeypatch):
    monkeypatch.setattr(apps.get_app_config("recommend"), "after_run", {})


@pytest.fixture
def listing(site):
    return reverse("goals:list", kwargs={"site": site.slug})


def submit(client, site, address, **data):
    """Post a form, let the jobs run, and return the page that it led to."""
    response = client.post(address, data)
    work(site)
    return client.get(response.url).text if response.status_code == 302 else response.text


def send_table(client, site, listing, text):
    return submit(client, site, listing, upload="1", file=SimpleUploadedFile("orders.csv", text.encode()))


def test_planted_causes_are_recovered_from_a_log_at_a_one_percent_rate(site, upload, owner_client, listing):
    shop = simulate("shop", pages=60, sessions=16_000, days=3)
    unlucky = np.random.default_rng(1).random(shop.requests.height) > 1 / 7
    declined = (shop.requests["page"] == "/checkout/thank-you") & pl.Series(unlucky)
    upload(site, log_text(replace(shop, requests=shop.requests.filter(~declined))))
    assert 'name="page" value="/checkout/thank-you"' in owner_client.get(listing).text
    page = submit(owner_client, site, listing, page="https://www.example.com/checkout/thank-you/?utm_source=mail")
    goal = site.goals.get()
    download = owner_client.get(goal.get_absolute_url() + "rules.csv").getvalue().decode()
    causes = {row["if"] for row in csv.DictReader(io.StringIO(download)) if row["then"] == "converts"}
    assert goal.name == "/checkout/thank-you"
    assert goal.rate == pytest.approx(0.01, abs=0.002)
    assert causes == {"viewed /help/delivery", "viewed /help/size-guide"}
    for text in ("Steps on the way", "likelier to convert", "Decision tree", "Possible rules", "goal rate over time"):
        assert text in page


def test_a_goal_set_before_any_log_is_explained_after_the_first_upload(site, upload, owner_client, listing):
    assert "No run yet" in submit(owner_client, site, listing, page="/thanks")
    upload(site, log_of(SESSIONS))
    assert site.goals.get().rate == 3 / 12


@pytest.mark.parametrize(("trigger", "refreshed"), [("schedule", True), ("browser", True), ("command", False)])
def test_runs_refresh_goals_unless_a_command_waits_for_them(site, upload, owner_client, trigger, refreshed):
    goal = add_goal(site, page="/thanks")
    upload(site, log_of(SESSIONS))
    run = start_run(site, trigger=trigger)
    work(site)
    assert (site.goals.get().run == run) is refreshed
    assert ("has a newer run" in owner_client.get(goal.get_absolute_url()).text) is not refreshed
    submit(owner_client, site, goal.get_absolute_url())
    assert site.goals.get().run == run


def test_a_mistyped_goal_offers_the_nearest_page(site, upload, owner_client, listing):
    upload(site, log_of(SESSIONS))
    page = submit(owner_client, site, listing, page="/thnaks")
    assert "Nobody reached this page" in page
    assert 'value="/thanks"' in page


def test_settings_are_checked_and_applied(site, upload, owner_client):
    address = add_goal(site, page="/thanks").get_absolute_url()
    upload(site, log_of(SESSIONS))
    assert "must be a share" in submit(owner_client, site, address, dominance="150%")
    page = submit(owner_client, site, address, dominance="90%", ignored="/a\r\n/x*")
    assert "did not view /b" in page
    assert "viewed /a" not in page


def test_the_page_polls_until_the_job_ends(site, owner_client):
    address = add_goal(site, page="/thanks").get_absolute_url()
    assert "data-poll" in owner_client.get(address).text
    assert owner_client.get(address + "progress/").status_code == 200
    work(site)
    assert owner_client.get(address + "progress/").status_code == 204


def test_a_table_is_explained_by_its_last_column_then_by_a_chosen_one(site, owner_client, listing):
    page = send_table(owner_client, site, listing, ORDERS)
    table = site.tables.get()
    rules = {(*rule["conditions"], rule["outcome"]) for rule in table.report["explanation"]["rules"]}
    assert rules == {("books is 0.5", 0), ("books is 12.5", 1)}
    assert "<i>toys" not in page
    assert "No column bears on" in submit(owner_client, site, table.get_absolute_url(), outcome="<i>toys</i>")


def test_an_unusable_last_column_still_lets_another_be_chosen(site, owner_client, listing):
    page = send_table(owner_client, site, listing, "a,b,c\n1,x,same\n2,y,same\n")
    assert "Choose another outcome" in page
    page = submit(owner_client, site, site.tables.get().get_absolute_url(), outcome="b", dominance="1")
    assert "Choose another outcome" not in page
    assert "Decision tree" in page


def test_a_bad_table_names_the_file_and_the_cause(site, owner_client, listing, monkeypatch):
    assert "orders.csv: Row 2 has more cells" in send_table(owner_client, site, listing, "a,b\nx,y,z\nx,y\nx,y\n")
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    assert "larger than the limit" in send_table(owner_client, site, listing, ORDERS)
    assert site.tables.count() == 1


def test_deleting_a_table_deletes_its_file_and_jobs(site, owner_client):
    table = add_table(site, name="orders.csv", content=SimpleUploadedFile("orders.csv", ORDERS.encode()))
    assert default_storage.exists(table.path)
    owner_client.post(table.get_absolute_url() + "delete/")
    assert not (default_storage.exists(table.path) or site.tables.exists() or site.jobs.exists())


def test_viewers_only_read_and_outsiders_see_nothing(site, client, viewer, outsider, listing):
    goal = add_goal(site, page="/thanks")
    address = goal.get_absolute_url()
    client.force_login(viewer)
    assert client.get(address).status_code == 200
    assert {client.post(each, {"page": "/a"}).status_code for each in (listing, address, address + "delete/")} == {403}
    client.force_login(outsider)
    own = address.replace(site.slug, outsider.memberships.get().site.slug)
    for each in (listing, address, own, own + "progress/", own + "rules.csv"):
        assert client.get(each).status_code == 404
    assert client.post(own + "delete/").status_code == 404


def test_the_list_takes_a_fixed_number_of_queries(site, owner_client, listing, django_assert_max_num_queries):
    for number in range(20):
        add_goal(site, page=f"/{number}")
    with django_assert_max_num_queries(10):
        assert "/19" in owner_client.get(listing).text
