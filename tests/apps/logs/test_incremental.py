"""Any history of adds, deletes and setting changes ends where a fresh start would."""

import random
from datetime import timedelta
from io import BytesIO

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from apps.jobs.inline import work
from apps.logs.originals import original_blocks
from apps.logs.services import add_file, delete_file, refresh_site
from apps.sites.services import create_site
from tests.logs import NOON, line, visit
from tests.results import results

PAGES = ["/", "/a", "/b", "/shop/1", "/shop/2", "/c?view=x"]
CHANGES = [
    ("timeout_minutes", 10),
    ("time_zone", "Asia/Tokyo"),
    ("heuristic", "duration"),
    ("page_groups", ["/shop/*"]),
    ("excluded_pages", ["/b"]),
    ("staff", ["192.0.2.0/30"]),
    ("min_support", "1/5"),
    ("min_support", "0.02"),
    ("max_length", 2),
]


def traffic():
    """Four days on which a few visitors keep returning, often across midnight and sometimes without assets."""
    chance, lines = random.Random(1), []
    for _ in range(160):
        when = NOON + timedelta(
            days=chance.randrange(4), hours=chance.choice([0, 3, 11.7]), minutes=chance.randrange(30)
        )
        pages, client = chance.sample(PAGES, chance.randint(1, 4)), f"192.0.2.{chance.randrange(40)}"
        if chance.random() < 0.2:
            lines.append(line(pages[0], when, client))
        else:
            lines += visit(pages, when, client, pause=chance.choice([20, 900]))
    return sorted(lines, key=lambda text: text.split("[")[1])


LINES = traffic()
slices = st.builds(slice, st.integers(0, len(LINES) - 40), st.none(), st.sampled_from([1, 1, 3]))


class History(RuleBasedStateMachine):
    @initialize(part=slices)
    def start(self, part):
        self.site, self.changes = create_site(name="incremental"), {}
        self.add(part, 400, wait=True)

    @rule(part=slices, size=st.integers(20, 400), wait=st.booleans())
    def add(self, part, size, wait):
        add_file(self.site, name="access.log", stream=BytesIO("".join(LINES[part][:size]).encode()))
        if wait:
            work(self.site)

    @precondition(lambda self: self.site.files.count() > 1)
    @rule(number=st.integers(0, 9))
    def delete(self, number):
        delete_file(self.site.files.all()[number % self.site.files.count()])

    @rule(change=st.sampled_from(CHANGES))
    def change(self, change):
        self.changes.update([change])
        setattr(self.site, *change)
        self.site.save(update_fields=change[:1])
        refresh_site(self.site)
        work(self.site)

    def teardown(self):
        if not hasattr(self, "site"):
            return
        work(self.site)
        fresh = create_site(name="fresh")
        vars(fresh).update(self.changes)
        fresh.save()
        everything = b"".join(block for file in self.site.files.all() for block in original_blocks(file))
        add_file(fresh, name="all.log", stream=BytesIO(b"".join(sorted(set(everything.splitlines(keepends=True))))))
        work(fresh)
        assert not self.site.jobs.exclude(state="done").exists()
        assert results(self.site) == results(fresh)
        assert all(file.lines == file.page_views + sum(file.skipped.values()) for file in self.site.files.all())


def test_incremental_equals_from_scratch(db):
    run_state_machine_as_test(History, settings=settings(max_examples=8, stateful_step_count=7))
