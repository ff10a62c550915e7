"""The requests frame: what is kept of a log for cutting sessions. It holds no address and no dropped query value."""

from enum import IntEnum

import polars as pl

from weblogmine.engine.logs.reasons import Reason


class Kind(IntEnum):
    VIEW = 0
    MISS = 1  # a redirect or an error, on asking for a page; or a download not found
    ASSET = 2  # one row stands for all that a visitor loaded in a minute
    ICON = 3  # likewise; browsers fetch icons from the site itself even when a CDN serves the rest
    ROBOTS_TXT = 4
    PROBE = 5


class Verdict(IntEnum):
    """What the agent and address say of a client. Where a session has several, the highest holds."""

    BROWSER = 0  # or the log does not say
    ODD_AGENT = 1
    ROBOT_AGENT = 2
    ROBOT_LISTED = 3
    PERSON = 4
    STAFF = 5


# The verdicts that exclude a client whatever it does.
VERDICT_REASONS = {
    Verdict.STAFF: Reason.STAFF,
    Verdict.ROBOT_LISTED: Reason.ROBOT_LISTED,
    Verdict.ROBOT_AGENT: Reason.ROBOT_AGENT,
}

REQUEST_SCHEMA = pl.Schema(
    {
        "time": pl.Int64(),
        "kind": pl.Int8(),
        "visitor": pl.Int64(),
        "device": pl.Int64(),  # the hash of address and agent, where the visitor is a cookie
        "verdict": pl.Int8(),
        "agent": pl.String(),
        "host": pl.String(),
        "host_claimed": pl.Boolean(),  # the host comes from an absolute address, which a client can make up
        "page": pl.String(),
        "page_key": pl.Int64(),  # `stable_hashes` of the page
        "status": pl.Int16(),
        "referrer_logged": pl.Boolean(),
        "referrer_host": pl.String(),
        "referrer_key": pl.Int64(),  # `stable_hashes` of the referring page, were it this site's
    }
)
