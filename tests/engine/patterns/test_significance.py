from bisect import bisect
from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import comb, erfc, sqrt

import numpy as np
import pytest
from scipy.stats import false_discovery_control, hypergeom

from benchmarks.significance import default_rules, shuffled
from tests.patterns import browsing, brute_itemsets, rules_of, subsets
from weblogmine.engine.patterns.significance import banded_test
from weblogmine.engine.sessions.visits import Visits

STARTS = (2, 3, 4, 5, 6, 8, 11, 16, 23, 32, 45, 64, 90, 128, 181, 256, 512)


def slow_test(sessions, left, right, length):
    """The p-value and the adjusted lift, straight from the sessions and in exact arithmetic."""
    tables = {}
    for pages in sessions:
        if len(pages) >= length:
            cells = (1, left <= pages, right <= pages, left | right <= pages)
            tables[bisect(STARTS, len(pages))] = np.add(tables.get(bisect(STARTS, len(pages)), 0), cells).tolist()
    observed = sum(c for *_, c in tables.values())
    expected = sum(a * b / n for n, a, b, _ in tables.values())
    if sum(min(a, b) for _, a, b, _ in tables.values()) > 400 and max(observed, expected) > 80:
        variance = sum(a * b * (n - a) * (n - b) / (n * n * (n - 1)) for n, a, b, _ in tables.values() if n > 1)
        return erfc((observed - expected - 0.5) / sqrt(2 * variance)) / 2, observed / expected
    ways = np.array([1], object)
    for n, a, b, _ in tables.values():
        ways = np.convolve(ways, np.array([comb(b, c) * comb(n - b, a - c) for c in range(min(a, b) + 1)], object))
    return sum(ways[observed:]) / sum(ways), observed / expected


def slowly_redundant(sessions, counts, left, right):
    def confidence(pages):
        return Fraction(counts[tuple(sorted({*pages, *right}))], counts[pages])

    if any(confidence(smaller) >= confidence(left) for smaller in subsets(left, len(left) - 1)):
        return True
    whole = counts[tuple(sorted(left + right))]
    if any(counts[tuple(sorted(left + smaller))] == whole for smaller in subsets(right, len(right) - 1)):
        return True
    for side, other in ((left, right), (right, left)):
        for page in side if len(side) > 1 else ():
            holding_rest = [pages for pages in sessions if set(side) - {page} <= pages]
            if slow_test(holding_rest, {page}, set(other), len(left) + len(right))[0] > 0.05:
                return True
    pairs = combinations(left + right, 2) if min(len(left), len(right)) > 1 else ()
    return any(slow_test(sessions, {*pair}, {*left, *right} - {*pair}, len(left + right))[0] > 0.05 for pair in pairs)


@pytest.mark.parametrize(("size", "support"), [(150, "0.1"), (1500, "0.13")])
def test_equal_to_a_slow_implementation(mine, size, support):
    lists = browsing(size, pages=14, planted=[(["/0"], "/3"), (["/1", "/2"], "/5")], seed=size)
    sessions = list(map(set, lists))
    rules = mine([lists[:40], lists[40:]], support, "0.4").rules
    counts = brute_itemsets(sessions, 0, 4)
    sides = list(rules_of(rules.to_dicts()))
    p_values, lifts = zip(*(slow_test(sessions, {*a}, {*b}, len(a + b)) for a, b in sides), strict=True)
    assert rules["p_value"].to_list() == pytest.approx(p_values, rel=1e-9, abs=0)
    assert rules["adjusted_lift"].to_list() == pytest.approx(lifts)
    assert rules["redundant"].to_list() == [slowly_redundant(sessions, counts, *rule) for rule in sides]
    pages = sum(len(itemset) == 1 and count >= Fraction(support) * size for itemset, count in counts.items())
    untried = pages * (pages - 1) - sum(len(a + b) == 2 for a, b in sides)
    adjusted = false_discovery_control([*p_values, *[1] * untried])[: len(sides)]
    extended = sum(len(itemset) < 4 and count >= Fraction(support) * size for itemset, count in counts.items())
    plain = np.where(rules["redundant"], 1, p_values).tolist()
    unaided = false_discovery_control(plain + [1] * (extended * (pages - 1) - len(plain)))[: len(sides)]
    exempt = (rules["redundant"] | (rules["length"] == 2)).to_numpy()
    assert rules["significant"].to_list() == ((adjusted <= 0.05) & (exempt | (unaided <= 0.05))).tolist()
    assert rules["significant"].n_unique() == rules["redundant"].n_unique() == 2


@pytest.mark.parametrize(
    "counts",
    [(500_000, 450, 450, 5), (5_000_000, 400, 4_999_000, 400), (3000, 390, 400, 200), (90_000, 2000, 2000, 70)],
)
def test_the_tail_is_exact_where_the_normal_form_would_mislead(counts):
    bands = np.zeros((4, 13), np.int64)
    bands[:, 3] = n, a, b, c = counts
    test = banded_test(bands, *np.arange(4)[:, None], np.array([2]))
    assert test.p_value[0] == pytest.approx(hypergeom.sf(c - 1, n, a, b), rel=1e-6, abs=0)


def test_planted_pairs_and_triples_are_found_without_a_train_of_longer_rules():
    planted = [([f"/{page}"], f"/{page + 30}") for page in range(10, 15)] + [(["/2", "/3"], "/50")]
    rules = default_rules(Visits.from_pages(browsing(8000, pages=60, planted=planted)))
    trusted = rules_of(rules.filter("significant", redundant=False).to_dicts())
    assert {(tuple(causes), (effect,)) for causes, effect in planted} <= set(trusted)
    unplanted = [rule for rule in trusted if len(rule[0] + rule[1]) > 2 and "/50" not in rule[0] + rule[1]]
    assert rules.filter("significant", length=3).height > 100
    assert len(unplanted) <= 10


@pytest.mark.parametrize("seed", range(3))
def test_the_echoes_of_a_real_triple_do_not_let_chance_through(seed):
    random = np.random.default_rng(seed)
    lengths = (random.pareto(1.1, 5000) + 2).clip(max=14).astype(int)
    sessions = [{*random.choice(60, length, replace=False).astype(str).tolist()} for length in lengths]
    sessions = [pages | {page for page in "ab" if random.random() < 0.2} for pages in sessions]
    rules = default_rules(Visits.from_pages([*pages, *"c" * ({"a", "b"} <= pages)] for pages in sessions))
    trusted = rules_of(rules.filter("significant", redundant=False).to_dicts())
    assert rules.filter("significant", "redundant").height > 100
    assert (("a", "b"), ("c",)) in trusted
    assert sum(not {*left, *right} <= {*"abc"} for left, right in trusted) <= 2


def test_a_section_that_is_always_passed_does_not_echo_a_rule(mine):
    sessions = [["/shop", "/shop/a", "/b", "/x"]] * 60 + [["/shop", "/shop/a", "/y", "/x"]] * 20
    sessions += [["/shop", "/b", "/y", "/z"]] * 10 + [["/w", "/b", "/y", "/z"]] * 200
    rules = mine([sessions], "0.1").rules.to_dicts()
    assert rules_of(rules, "significant")[("/shop/a",), ("/b", "/shop")]
    assert rules_of(rules, "redundant")[("/shop/a",), ("/b", "/shop")]
    assert not rules_of(rules, "redundant")[("/shop/a",), ("/shop",)]


def test_very_long_sessions_do_not_tie_their_pages_together(mine):
    random = np.random.default_rng(0)
    sessions = [random.choice(300, length, replace=False).astype(str).tolist() for length in [64, 250] * 150]
    rules = mine([sessions], "0.3", max_length=2).rules
    assert rules.height > 10_000
    assert not rules["significant"].any()


@pytest.mark.parametrize("size", [500, 3000])
def test_shuffled_sessions_give_no_significant_rule(size):
    real = Visits.from_pages(browsing(size, pages=300, planted=[(["/3"], "/9")], mean_length=3))
    assert default_rules(real)["significant"].any()
    shuffles = [shuffled(real, seed) for seed in range(20)]
    assert Counter(shuffles[0].pages) == Counter(real.pages)
    assert (shuffles[0].frame["pages"].list.n_unique() == np.diff(real.bounds)).all()
    assert sum(default_rules(visits)["significant"].any() for visits in shuffles) <= 1
