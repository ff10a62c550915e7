from fractions import Fraction
from types import SimpleNamespace

import pytest

from benchmarks.transactions import mine_in_parts
from weblogmine.engine.patterns.parts import Part
from weblogmine.engine.patterns.results import describe_result
from weblogmine.engine.patterns.thresholds import Thresholds
from weblogmine.engine.sessions.visits import Visits


def _mine(files, support, confidence="0.2", max_length=4, exact_support=False):
    thresholds = Thresholds(Fraction(support), Fraction(confidence), max_length)
    parts = [Part(Visits.from_pages(sessions)) for sessions in files]
    lattice, rules = mine_in_parts(parts, thresholds, exact_support)
    return SimpleNamespace(itemsets=lattice.table(), rules=rules, note=describe_result(lattice, rules, thresholds))


@pytest.fixture(scope="session")
def mine():
    """Every stage in turn, with each list of sessions as a part."""
    return _mine
