import csv
import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse

from apps.jobs.inline import work
from apps.sites.storage import names_in
from tests.logs import NOON, log_of
from weblogmine.engine.recommend.catalogue import MODELS

FORM = {"ratings": "none", "split": "folds", "given": 1, "top": 2, "folds": 2, "repeats": 1}
RATINGS = "user,item,rating\n" + "".join(
    f"u{user},{item},{stars}\n" for user in range(8) for item, stars in ("a5", "b3", "c1")
)


def by_model(output):
    return {row["model"]: row for row in map(json.loads, output.splitlines())}


def test_the_command_on_baskets_without_a_run(command, tmp_path):
    (tmp_path / "baskets.dat").write_text("1 2 3 4\n5 6 7 8\n" * 20)
    command("ingest", "shop", "--baskets", tmp_path / "baskets.dat")
    rows = by_model(command("evaluate", "shop", "--top", 1, "--format", "jsonl"))
    assert set(rows) == set(MODELS)
    assert rows["ar"] == {"model": "ar", "precision": 1, "recall": 1, "f1": 1, "ndcg": 1}
    assert rows["blend"]["f1"] == 1 > rows["popular"]["f1"]
    with pytest.raises(CommandError, match="more than 4 different"):
        command("evaluate", "shop", "--given", 4)


def test_the_command_on_later_days_with_ratings(site, command, tmp_path):
    days = [log_of([["/a", "/b", "/c"], ["/x", "/y", "/z"]] * 5, NOON + timedelta(days=day)) for day in range(3)]
    (tmp_path / "access.log").write_bytes(b"".join(days))
    command("ingest", site.slug, tmp_path / "access.log")
    output = command("evaluate", site.slug, "--given", 1, "--split", "days", "--ratings", "time")
    rows = {row["model"]: row for row in csv.DictReader(output.splitlines())}
    assert (rows["iir"]["recall"], rows["iir"]["rmse"], rows["ar"]["rmse"]) == ("1.0", "0.0", "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no sessions"),
        (["--folds", 1], "--folds: .* 2"),
        (["--top", "x"], "--top"),
        (["--ratings-file", "gone.csv"], "gone.csv"),
    ],
)
def test_the_command_names_what_is_wrong(site, command, words, message):
    with pytest.raises(CommandError, match=message):
        command("evaluate", site.slug, *words)


def test_uploaded_ratings_give_a_table_curves_and_exports(site, owner_client):
    page = reverse("recommend:evaluations", args=[site.slug])
    assert "Choose a file" in owner_client.post(page, FORM | {"ratings": "file"}).text
    first = owner_client.post(page, FORM | {"file": SimpleUploadedFile("stars.csv", RATINGS.encode())}).url
    assert "data-poll" in owner_client.get(first).text
    second = owner_client.post(page, FORM | {"ratings": "file", "top": 1}).url
    work(site)
    shown = owner_client.get(first)
    assert "RMSE" in shown.text
    assert len(shown.context["roc"]["data"]) == len(MODELS)
    table, curves = (
        list(csv.DictReader(b"".join(owner_client.get(first + name)).decode().splitlines()))
        for name in ("results.csv", "curves.csv")
    )
    assert next((row["f1"], row["mae"]) for row in table if row["model"] == "popular") == ("1.0", "0.0")
    assert [row["recall"] for row in curves if row["model"] == "popular"][:2] == ["0.5", "1.0"]
    owner_client.post(first + "delete/")
    assert len(names_in(site.path("ratings"))) == 1
    owner_client.post(second + "delete/")
    assert names_in(site.path("ratings")) == []


def test_a_bad_file_is_named_and_only_owners_may_send_one(site, owner_client, viewer, outsider):
    page = reverse("recommend:evaluations", args=[site.slug])
    shown = owner_client.post(page, FORM | {"file": SimpleUploadedFile("stars.csv", b"user,item\na,b\n")}).url
    work(site)
    assert "stars.csv: No column is named" in owner_client.get(shown).text
    owner_client.force_login(viewer)
    assert owner_client.post(page, FORM).status_code == owner_client.post(shown + "delete/").status_code == 403
    owner_client.force_login(outsider)
    assert owner_client.get(shown.replace(site.slug, "example.org") + "results.csv").status_code == 404
