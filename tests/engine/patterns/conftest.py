from fractions import Fraction
from types import SimpleNamespace

import pytest

from weblogmine.engine.patterns import merge
from weblogmine.engine.patterns.parts import Part
from weblogmine.engine.patterns.pooling import local_min_count
from weblogmine.engine.patterns.results import describe_result, rule_table
from weblogmine.engine.patterns.rules import find_rules
from weblogmine.engine.patterns.thresholds import LIMITS, Thresholds, min_count
from weblogmine.engine.sessions.visits import Visits


def _reader(frames):
    return lambda columns: (frame.select(columns) for frame in frames)


def _mine(files, support, confidence="0.2", max_length=4, exact_local_support=False):
    support, confidence = Fraction(support), Fraction(confidence)
    parts = [Part(Visits.from_pages(sessions)) for sessions in files]
    leasts = [local_min_count(support, len(sessions), alone=exact_local_support) for sessions in files]
    local = [part.mine(least, max_length) for part, least in zip(parts, leasts, strict=True)]
    least = min_count(support, sum(map(len, files)))
    candidates = merge.find_candidates(_reader(local), leasts, least, LIMITS.itemsets)
    counted = [
        counts if merge.covers(counts["key"], candidates) else merge.complete_counts([counts], candidates, part.count)
        for part, counts in zip(parts, local, strict=True)
    ]
    lattice, bands = merge.add_up(_reader(counted), candidates, least, LIMITS.itemsets)
    rules = rule_table(lattice, bands, find_rules(lattice, confidence, LIMITS.rules))
    note = describe_result(lattice, rules, Thresholds(support, confidence, max_length))
    return SimpleNamespace(local=local, itemsets=lattice.table(), rules=rules, note=note)


@pytest.fixture(scope="session")
def mine():
    """Every stage in turn, with each list of sessions as a part."""
    return _mine
