"""Slow, plain answers to check the miner against, and the worked examples."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise
from math import ceil

import numpy as np
from hypothesis import strategies

D9 = ["125", "24", "23", "124", "13", "23", "13", "1235", "123"]
D9_ITEMSETS = dict(
    zip(
        ["1", "2", "3", "4", "5", "12", "13", "15", "23", "24", "25", "123", "125"],
        [6, 7, 6, 2, 2, 4, 4, 2, 4, 2, 2, 2, 2],
        strict=True,
    )
)
D9_RULES = {("4", "2"), ("5", "1"), ("5", "2"), ("5", "12"), ("15", "2"), ("25", "1")}


def subsets(pages, longest):
    return (subset for length in range(1, longest + 1) for subset in combinations(sorted(set(pages)), length))


def brute_itemsets(sessions, support, max_length):
    counts = Counter(subset for pages in sessions for subset in subsets(pages, max_length))
    return {pages: count for pages, count in counts.items() if count >= ceil(support * len(sessions))}


def brute_rules(itemsets, confidence):
    return {
        (antecedent, tuple(page for page in whole if page not in antecedent)): count
        for whole, count in itemsets.items()
        for antecedent in subsets(whole, len(whole) - 1)
        if Fraction(count, itemsets[antecedent]) >= confidence
    }


def itemsets_of(rows):
    return {tuple(row["pages"]): row["count"] for row in rows}


def rules_of(rows, column="count"):
    return {(tuple(row["antecedent"]), tuple(row["consequent"])): row[column] for row in rows}


def browsing(size, *, pages, planted=(), strength=0.7, mean_length=4, seed=0):
    """Sessions of skewed lengths over pages of skewed popularity, unrelated but for each planted (causes, effect)."""
    random = np.random.default_rng(seed)
    favourites = np.argsort(random.exponential(size=(size, pages)) * np.arange(2, pages + 2), axis=1)
    lengths = random.geometric(1 / mean_length, size)
    sessions = [[f"/{page}" for page in row[:length]] for row, length in zip(favourites, lengths, strict=True)]
    for causes, effect in planted:
        for session, luck in zip(sessions, random.random(size), strict=True):
            if luck < strength and set(causes) <= set(session) and effect not in session:
                session.append(effect)
    return sessions


@strategies.composite
def split_sessions(draw, most_files=6):
    """Sessions, with repeated pages, dealt into files of any sizes."""
    sessions = draw(strategies.lists(strategies.text("abcdefg", min_size=1, max_size=8), min_size=1, max_size=40))
    cuts = sorted(draw(strategies.lists(strategies.integers(0, len(sessions)), max_size=most_files - 1)))
    return [sessions[start:end] for start, end in pairwise([0, *cuts, len(sessions)]) if start < end]


shares = strategies.fractions(0, 1, max_denominator=12)
