"""The log that an empty site offers: four weeks of a small shop, with a fault of every kind."""

from datetime import UTC, datetime, timedelta

from weblogmine.engine.simulate.faults import Plan
from weblogmine.engine.simulate.logtext import log_text
from weblogmine.engine.simulate.traffic import Simulation, simulate

SAMPLE_DAYS = 28
SAMPLE_GOAL = "/checkout/thank-you"


def sample_simulation() -> Simulation:
    plan = Plan(missing_links=3, misplaced=2, broken_links=2, redirected_links=1, buried=1, hubs=1, share=0.025)
    first_day = datetime.now(UTC).date() - timedelta(days=SAMPLE_DAYS)
    return simulate("shop", pages=120, sessions=6000, days=SAMPLE_DAYS, plan=plan, first_day=first_day)


def sample_log() -> bytes:
    """Combined format, ending yesterday."""
    return log_text(sample_simulation())
