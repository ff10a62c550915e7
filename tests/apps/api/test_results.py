import json

import pytest

from apps.jobs.inline import work
from apps.jobs.outcomes import cancel
from tests.logs import line, log_of, visit

SESSIONS = [["/a", "/b"]] * 30 + [["/c", "/d"]] * 20 + [["/c", "/e"]] * 10 + [["/a", "/b", "/c"]] * 2
BROKEN_LINKS = "".join(
    text
    for number in range(30)
    for text in [
        *visit(["/a"], client=f"192.0.2.{number}"),
        line(f"/gone-{number % 3}", client=f"192.0.2.{number}", referrer="/a", status=404),
    ]
)


def start(api, **choices):
    return api.post("/api/v1/runs", choices, content_type="application/json")


def read_all(api, address):
    items = []
    while address:
        page = json.loads(api.get(address).text, parse_constant=pytest.fail)
        items, address = items + page["items"], page["next"]
    return items


def exported(command, table):
    return [json.loads(row) for row in command("export", "example.com", table, "--format", "jsonl").splitlines()]


@pytest.fixture
def mined(site, upload):
    upload(site, log_of(SESSIONS + [["/a", "/b", "/e"]] * 8) + BROKEN_LINKS.encode())
    return site.runs.current()


def test_upload_start_watch_and_read(api, site):
    assert api.get("/api/v1/rules").status_code == 409
    api.put("/api/v1/uploads/a.log?mine=false", log_of(SESSIONS))
    run = start(api, min_support="10/62", min_confidence=0.6, max_length=2).json()
    assert (run["state"], run["trigger"]) == ("working", "api")
    assert "still working" in api.get(f"/api/v1/rules?run={run['id']}").json()["detail"]
    assert api.get("/api/v1/status").json()["stages"]
    work(site)
    run = api.get(f"/api/v1/runs/{run['id']}").json()
    assert (run["state"], run["session_count"], run["rule_count"]) == ("done", 62, 5)
    assert api.get("/api/v1/runs").json()["items"] == [run]
    status = api.get("/api/v1/status").json()
    assert (status["current_run"], status["stages"]) == (run["id"], [])
    rules = {(*rule["antecedent"], *rule["consequent"]): rule["confidence"] for rule in read_all(api, "/api/v1/rules")}
    assert rules == {("/a", "/b"): 1, ("/b", "/a"): 1, ("/c", "/d"): 20 / 32, ("/d", "/c"): 1, ("/e", "/c"): 1}


def test_a_run_needs_no_body_and_a_stopped_one_says_why(api, site):
    run_id = api.generic("POST", "/api/v1/runs").json()["id"]
    cancel(site.jobs.get(kind="plan"))
    assert api.get(f"/api/v1/runs/{run_id}").json()["state"] == "failed"
    assert "Cancelled" in api.get(f"/api/v1/advice?run={run_id}").json()["detail"]


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"min_support": 5}, "minimum support"),
        ({"support": 0.1}, "support: Extra"),
        ({"max_length": 0}, "maximum length"),
        ({"first_day": "soon"}, "first_day"),
        ({"first_day": "2026-02-02", "last_day": "2026-01-01"}, "ends before"),
    ],
)
def test_bad_choices_are_named_and_start_nothing(api, site, choices, cause):
    answer = start(api, **choices)
    assert answer.status_code in (400, 422)
    assert cause in answer.json()["detail"]
    assert not site.runs.exists()


def test_pages_of_rules_and_advice_add_up_to_the_export(api, mined, command):
    rules, advice = exported(command, "rules"), exported(command, "advice")
    assert "Infinity" in {rule["conviction"] for rule in rules}
    assert len(advice) >= 3
    assert read_all(api, "/api/v1/rules?limit=4") == rules
    assert read_all(api, "/api/v1/advice?limit=2") == advice
    assert len(read_all(api, "/api/v1/advice?kind=broken_link")) == 3
    assert read_all(api, "/api/v1/advice?kind=hub") == [item for item in advice if item["kind"] == "hub"]


def test_rules_can_be_filtered_and_sorted(api, mined, command):
    rules = exported(command, "rules")
    selections = {
        "trusted=true": [rule for rule in rules if rule["significant"] and not rule["redundant"]],
        "page=/d": [rule for rule in rules if "/d" in rule["antecedent"] + rule["consequent"]],
        "sort=-lift": sorted(rules, key=lambda rule: -rule["lift"]),
        "sort=count": sorted(rules, key=lambda rule: rule["count"]),
    }
    for query, expected in selections.items():
        assert [] != expected != rules
        assert read_all(api, f"/api/v1/rules?limit=3&{query}") == expected
    assert api.get("/api/v1/rules?sort=height").status_code == 422


def test_a_new_run_does_not_shift_the_pages(api, site, mined):
    first = api.get("/api/v1/rules?limit=1").json()
    start(api, min_support="1")
    work(site)
    assert api.get("/api/v1/rules").json()["items"] == []
    assert len(read_all(api, first["next"])) == mined.rule_count - 1
