from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies
from mlxtend.frequent_patterns import association_rules, fpgrowth

from tests.patterns import (
    D9,
    D9_ITEMSETS,
    D9_RULES,
    brute_itemsets,
    brute_rules,
    itemsets_of,
    rules_of,
    shares,
    split_sessions,
)
from weblogmine.engine.patterns import merge


def spelled(result):
    itemsets = {"".join(pages): count for pages, count in itemsets_of(result.itemsets.to_dicts()).items()}
    return itemsets, {("".join(left), "".join(right)) for left, right in rules_of(result.rules.to_dicts())}


def counts(text):
    return {pages: int(count) for pages, count in (pair.split(":") for pair in text.split())}


def arrows(text):
    return {tuple(rule.split(">")) for rule in text.split()}


def test_nine_sessions(mine):
    assert spelled(mine([D9], "2/9", "0.7")) == (D9_ITEMSETS, D9_RULES)


def test_eleven_sessions(mine):
    sessions = ["abd", "abce", "ac", "abc", "acd", "abde", "ab", "acf", "a", "bc", "cg"]
    assert spelled(mine([sessions], "2/11", "0.7")) == (
        counts("a:9 b:6 c:7 d:3 e:2 ab:5 ac:5 ad:3 ae:2 bc:3 bd:2 be:2 abc:2 abd:2 abe:2"),
        arrows("b>a c>a d>a e>a e>b e>ab ae>b be>a bd>a"),
    )


@pytest.mark.parametrize("confidence", ["0.7", "0.75"])
def test_five_days(mine, confidence):
    assert spelled(mine([["GH", "HMYU", "GMYL", "GHMY", "GHML"]], "3/5", confidence)) == (
        counts("G:4 H:4 M:4 Y:3 GH:3 GM:3 HM:3 MY:3"),
        arrows("Y>M G>H H>G G>M M>G H>M M>H M>Y"),
    )


def test_a_misleading_rule_passes_the_thresholds_but_not_the_test(mine):
    rules = mine([["XY"] * 40 + ["XZ"] * 20 + ["YZ"] * 35 + ["ZW"] * 5], "0.3", "0.6").rules.to_dicts()
    rule = next(rule for rule in rules if rule["antecedent"] == ["X"])
    assert (rule["support"], rule["confidence"], rule["significant"]) == (0.4, 2 / 3, False)


def test_two_partitions_and_the_removal_of_one(mine):
    result = mine([D9[:4], D9[4:]], "2/9", "0.7", exact_support=True)
    assert mine([D9[:4]], "2/9").itemsets.height == 13
    assert spelled(result) == (D9_ITEMSETS, D9_RULES)
    assert spelled(mine([D9[4:]], "2/9"))[0] == counts("1:4 2:3 3:5 12:2 13:4 23:3 123:2")


@settings(max_examples=80)
@given(split_sessions(), shares, shares, strategies.integers(1, 7), strategies.booleans())
def test_any_split_equals_brute_force(mine, files, support, confidence, max_length, exact):
    sessions = [pages for file in files for pages in file]
    result = mine(files, support / 2, confidence, max_length, exact)
    expected = brute_itemsets(sessions, support / 2, max_length)
    assert itemsets_of(result.itemsets.to_dicts()) == expected
    assert rules_of(result.rules.to_dicts()) == brute_rules(expected, confidence)
    for row in result.itemsets.to_dicts():
        above = [count for pages, count in expected.items() if set(pages) > set(row["pages"])]
        assert (row["closed"], row["maximal"]) == (row["count"] not in above, not above)
    assert result.rules.equals(mine([sessions[::-1]], support / 2, confidence, max_length).rules)


def test_equal_to_mlxtend(mine, monkeypatch):
    monkeypatch.setattr(merge, "ROWS_PER_FOLD", 10)
    random = np.random.default_rng(1)
    held = random.random((2048, 40)) < random.exponential(1, (2048, 1)) * 0.7 / np.arange(1, 41) ** 0.7
    names = np.array([f"/{page:02}" for page in range(40)])
    sessions = [names[row].tolist() for row in held]
    result = mine([sessions[:100], sessions[100:900], sessions[900:]], "1/64", "0.75", max_length=30)
    peer = fpgrowth(pd.DataFrame(held, columns=names.tolist()), 1 / 64, use_colnames=True)
    expected = {tuple(sorted(pages)): share * 2048 for share, pages in peer.itertuples(index=False)}
    assert len(expected) > 1000
    assert itemsets_of(result.itemsets.to_dicts()) == expected
    peer_rules = association_rules(peer, min_threshold=0.75).to_dict("records")
    for measure in ("confidence", "lift", "leverage", "conviction", "jaccard"):
        theirs = {(tuple(sorted(r["antecedents"])), tuple(sorted(r["consequents"]))): r[measure] for r in peer_rules}
        assert rules_of(result.rules.to_dicts(), measure) == pytest.approx(theirs)


def test_a_long_fraction_is_still_exact(mine):
    sessions = ["ab"] * 1000 + ["a"] * 2000
    assert len(mine([sessions], "0.1", "0.3333333333333333333333").rules) == 2
    assert len(mine([sessions], "0.1", Fraction("0.3333333333333333333334")).rules) == 1


@pytest.mark.parametrize(
    ("sessions", "thresholds", "reason"),
    [
        ([], ("0.5",), "no sessions"),
        (D9, ("0.2", "0.2", 1), "maximum length is 1"),
        (D9, ("0.5",), "together in 5 of the 9 sessions"),
        (["a", "b"], ("0.1",), "no session has more than one page"),
        (D9, ("0.4", "0.9"), "confidence of 0.66 gives some"),
        (D9, ("0.4", "0.66"), "too few visits to rule out chance"),
    ],
)
def test_a_result_with_nothing_to_trust_is_explained(mine, sessions, thresholds, reason):
    assert reason in mine([sessions], *thresholds).note
