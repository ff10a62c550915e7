import json
import re
from datetime import date, timedelta
from fractions import Fraction
from io import BytesIO
from itertools import count

import pytest
from django.core.management import CommandError
from hypothesis import given, settings, strategies

from apps.jobs.inline import work
from apps.jobs.models import Job
from apps.logs.services import SAMPLE_NAME, add_file, delete_file, refresh_site
from apps.mining import counting, models
from apps.mining.apps import MiningConfig
from apps.mining.cache import prune_cache
from apps.mining.results import changes_frame, itemsets_frame, rules_frame
from apps.mining.services import compare_runs, start_run
from apps.sites.services import create_site
from apps.sites.storage import names_in
from tests.logs import NOON, log_of
from tests.patterns import (
    D9,
    D9_ITEMSETS,
    D9_RULES,
    browsing,
    brute_itemsets,
    brute_rules,
    itemsets_of,
    rules_of,
    shares,
    split_sessions,
)
from weblogmine.engine.errors import InputError
from weblogmine.engine.patterns import pooling
from weblogmine.engine.patterns.thresholds import Limits

_numbers = count()


@pytest.fixture(autouse=True)
def mining_alone(monkeypatch):
    """Leave out the steps that other apps add to a run."""
    monkeypatch.setattr("apps.mining.publishing.declared", lambda attribute: {})


@pytest.fixture
def small_limits(monkeypatch):
    limits = Limits(itemsets=300, rules=600)
    for module, name in ((counting, "LIMITS"), (models, "LIMITS"), (models, "AUTOMATIC_LIMITS")):
        monkeypatch.setattr(module, name, limits)


def add_baskets(site, sessions):
    # Trailing blank lines make equal baskets a different file.
    text = "".join(",".join(pages) + "\n" for pages in sessions) + "\n" * next(_numbers)
    return add_file(site, name="baskets.csv", stream=BytesIO(text.encode()), baskets=True, mine=False)[0]


def add_day(site, day, sessions):
    return add_file(site, name=f"day-{day}.log", stream=BytesIO(log_of(sessions, NOON + timedelta(day))))[0]


def mined(site, support=None, confidence=None, max_length=None, **period):
    run = start_run(
        site, trigger="browser", min_support=support, min_confidence=confidence, max_length=max_length, **period
    )
    work(site)
    run.refresh_from_db()
    return run


def jobs(run, kind):
    return run.site.jobs.filter(group=run.group, kind=kind).count()


def assert_exact(run, sessions):
    expected = brute_itemsets(sessions, run.thresholds.support, run.max_length)
    assert run.error == ""
    assert itemsets_of(itemsets_frame(run).to_dicts()) == expected
    assert rules_of(rules_frame(run).to_dicts()) == brute_rules(expected, run.thresholds.confidence)


def test_the_commands_give_the_worked_example(command, tmp_path):
    for name, sessions in (("a", D9[:4]), ("b", D9[4:])):
        (tmp_path / name).write_text("".join(" ".join(pages) + "\n" for pages in sessions))
    command("ingest", "shop", "--baskets", tmp_path / "a", tmp_path / "b")
    with pytest.raises(CommandError, match="no results yet"):
        command("export", "shop", "rules")
    assert "13 itemsets and 6 rules" in command("mine", "shop", "--min-support", "2/9", "--min-confidence", "70%")
    itemsets, rules = (
        [json.loads(line) for line in command("export", "shop", table, "--format", "jsonl").splitlines()]
        for table in ("itemsets", "rules")
    )
    assert {"".join(row["pages"]): row["count"] for row in itemsets} == D9_ITEMSETS
    assert {("".join(row["antecedent"]), "".join(row["consequent"])) for row in rules} == D9_RULES
    stored = {("".join(rule.antecedent_pages), "".join(rule.consequent_pages)) for rule in models.Rule.objects.all()}
    assert stored == {("4", "2"), ("5", "1"), ("5", "2")}
    assert {rule.confidence for rule in models.Rule.objects.all()} == {1}


@pytest.mark.parametrize(
    ("flag", "value", "message"),
    [
        ("--min-support", "5", "share from 0 to 1"),
        ("--min-confidence", "", "confidence"),
        ("--max-length", 0, "from 1"),
    ],
)
def test_a_bad_threshold_starts_no_run(command, site, flag, value, message):
    with pytest.raises(CommandError, match=message):
        command("mine", site.slug, flag, value)
    assert not site.runs.exists()


@settings(max_examples=6)
@given(split_sessions(4), strategies.lists(strategies.tuples(shares, shares, strategies.integers(2, 4)), min_size=2))
def test_any_files_and_whatever_was_cached_equal_brute_force(db, monkeypatch, files, thresholds):
    monkeypatch.setattr(pooling, "POOLED_COUNT", 1)
    site = create_site(name="shop")
    added = [add_baskets(site, [[*pages, "z"] for pages in sessions]) for sessions in files]
    for support, confidence, max_length in thresholds[:2]:
        sessions = [[*pages, "z"] for file in files for pages in file]
        assert_exact(mined(site, str(support / 2), str(confidence), max_length), sessions)
        if len(files) > 1:
            added.pop().delete()
            files = files[:-1]


def test_only_new_parts_are_mined_and_a_repeat_needs_no_part_job(site):
    files = [browsing(300, pages=12, seed=seed) for seed in range(5)]
    for sessions in files[:4]:
        add_baskets(site, sessions)
    first = mined(site, "0.1")
    assert (first.part_count, first.parts_reused, jobs(first, "mine")) == (4, 0, 4)
    assert jobs(first, "recount")
    add_baskets(site, files[4])
    second = mined(site, "0.1")
    assert (second.part_count, second.parts_reused, jobs(second, "mine")) == (5, 4, 1)
    assert_exact(second, [pages for file in files for pages in file])
    prune_cache(site)
    again, higher, lower = mined(site, "0.1", "0.5"), mined(site, "0.2"), mined(site, "0.05")
    assert (jobs(again, "mine"), jobs(again, "recount"), jobs(higher, "mine")) == (0, 0, 0)
    assert lower.parts_reused == 0


def test_pruning_drops_the_parts_of_old_runs(site, monkeypatch):
    monkeypatch.setattr("apps.mining.cache.RECENT_RUNS", 1)
    for seed in range(3):
        add_baskets(site, browsing(20, pages=5, seed=seed))
        mined(site, "0.1")
    assert len(names_in(site.path("cache"))) == 3
    prune_cache(site)
    assert len(names_in(site.path("cache"))) == 1
    assert mined(site, "0.1").parts_reused == 1


def test_a_burst_that_overflows_its_part_is_pooled_and_the_result_is_exact(site, small_limits):
    files = [browsing(260, pages=6, seed=seed) for seed in range(6)]
    files[2] += [[f"/burst/{page}" for page in range(14)]] * 40
    for sessions in files:
        add_baskets(site, sessions)
    run = mined(site, "0.1", "0.9", 3)
    assert_exact(run, [pages for file in files for pages in file])
    assert (run.part_count, jobs(run, "mine")) == (4, 7)
    assert jobs(mined(site, "0.1", "0.9", 3), "mine") == 0


@pytest.mark.parametrize(("support", "confidence"), [("0.002", "1"), ("0.08", "0")], ids=["itemsets", "rules"])
def test_too_many_patterns_name_a_support_that_works(site, small_limits, support, confidence):
    for seed in range(2):
        add_baskets(site, browsing(400, pages=12, seed=seed))
    shown = mined(site, "0.5")
    failed = mined(site, support, confidence)
    assert (failed.finished, site.runs.current(), site.jobs.unfinished().count()) == (None, shown, 0)
    suggested = re.fullmatch(r"Too many patterns: .* A minimum support of (\S+) works\.", failed.error)[1]
    assert mined(site, suggested, confidence).rule_count
    assert mined(site, str(Fraction(suggested) * 2 / 5), confidence).error


def test_when_no_support_helps_a_shorter_length_is_named(site, small_limits, command):
    add_baskets(site, [[f"/{page}" for page in range(20)]] * 5)
    with pytest.raises(CommandError, match="A maximum length of 2 works"):
        command("mine", site.slug)
    assert mined(site, max_length=2).rule_count == 380


def test_the_automatic_support_rises_past_an_overflow(site, small_limits):
    sessions = browsing(800, pages=12)
    add_baskets(site, sessions)
    run = mined(site)
    assert_exact(run, sessions)
    assert run.thresholds.support > Fraction(1, 100)
    assert f"raised to {run.min_support}" in run.note


def test_the_automatic_support_falls_for_thinly_spread_traffic(site):
    add_baskets(site, [[f"/{topic}", f"/{topic}/more"] for topic in range(500)] * 6)
    run = mined(site)
    assert (run.min_support, run.trusted_rule_count) == ("0.001", 1000)


def test_uploads_periods_windows_and_comparisons(site):
    days = [[["/a", "/b"]] * 30 + [["/c", "/d"]] * 30, [["/a", "/b"]] * 30 + [["/e", "/f"]] * 30]
    for day, sessions in enumerate(days):
        add_day(site, day, sessions)
        work(site)
    latest, first = site.runs.all()
    assert_exact(latest, days[0] + days[1])
    assert (latest.first_day, latest.last_day) == (date(2026, 3, 10), date(2026, 3, 11))
    assert site.jobs.get(group=latest.group, kind="mine").subject == "2026-03-10 to 2026-03-11: day-0.log, day-1.log"
    changes = rules_of(changes_frame(latest.comparisons.get(before=first, automatic=True)).to_dicts(), "kind")
    assert changes == {(("/e",), ("/f",)): "new", (("/f",), ("/e",)): "new"}

    period = mined(site, first_day=date(2026, 3, 11))
    assert_exact(period, days[1])
    assert site.runs.current() == latest
    comparison = compare_runs(first, period)
    work(site)
    assert rules_of(changes_frame(comparison).to_dicts(), "kind")[("/c",), ("/d",)] == "gone"
    assert compare_runs(first, period).change_count == 4
    assert "no sessions" in mined(site, last_day=date(2020, 1, 1)).note
    with pytest.raises(InputError, match="ends before it starts"):
        mined(site, first_day=date(2026, 3, 11), last_day=date(2026, 3, 10))

    site.window_days = 1
    site.save()
    refresh_site(site)
    work(site)
    assert_exact(site.runs.current(), days[1])
    assert site.runs.current().parts_reused == 1


def test_nothing_new_makes_no_run_and_no_files_make_an_empty_one(site):
    file = add_day(site, 0, [["/a", "/b"]] * 3)
    for _ in range(2):
        work(site)
        refresh_site(site)
    assert site.runs.get().rule_count == 2
    delete_file(file)
    work(site)
    run = site.runs.current()
    assert (run.session_count, run.part_count, rules_frame(run).height) == (0, 0, 0)


def test_every_job_may_be_cut_short_before_it_commits(site, monkeypatch):
    """Each job does its work, writes its files, and is then interrupted once."""
    from apps.jobs import lease, runner

    def interrupt_once(job, done=lease.mark_done):
        if job.attempt == 1 and job.kind in MiningConfig.job_kinds:
            raise lease.LeaseLostError
        done(job)

    files = [browsing(300, pages=12, seed=seed) for seed in range(3)]
    for sessions in files:
        add_baskets(site, sessions)
    mined(site, "0.5")
    monkeypatch.setattr(lease, "mark_done", interrupt_once)
    monkeypatch.setattr(runner, "mark_done", interrupt_once)
    run = mined(site, "0.09")
    while site.jobs.filter(state=Job.State.RUNNING).update(state=Job.State.QUEUED):
        work(site)
    run.refresh_from_db()
    assert_exact(run, [pages for file in files for pages in file])
    assert (run.rules.count(), run.comparisons.get().ready) == ((~rules_frame(run)["redundant"]).sum(), True)
    assert set(site.jobs.filter(group=run.group).values_list("attempt", flat=True)) == {2}


def test_the_samples_runs_go_when_a_real_log_has_been_mined(site):
    for name, pages in ((SAMPLE_NAME, ["/made", "/up"]), ("access.log", ["/a", "/b"])):
        add_file(site, name=name, stream=BytesIO(log_of([pages] * 30 + [["/c"]] * 30)))
        work(site)
    assert not site.runs.get().is_sample
    assert not models.Comparison.objects.exists()
