"""Advice in words. A sentence is a template, so that page names can be set as text or as links."""

from apps.ui.formats import count, counted, percent, ratio
from weblogmine.engine.advice.change import Change
from weblogmine.engine.advice.item import Item, Kind

KINDS: dict[Kind, str] = {
    "add_link": "Missing link",
    "misplaced": "Misplaced page",
    "broken_link": "Broken link",
    "redirected_link": "Redirected link",
    "buried": "Buried page",
    "hub": "Missing hub",
}

_DETOUR_MEASURE = "Sessions on that page that took the long way"
MEASURES: dict[Kind, str] = {
    "add_link": _DETOUR_MEASURE,
    "misplaced": _DETOUR_MEASURE,
    "broken_link": "Sessions on the linking page that meet the error",
    "redirected_link": "Sessions on the linking page that are redirected",
    "buried": "Sessions from the home page that take three clicks or more to reach it",
    "hub": "Sessions that take three clicks or more between two of the pages",
}

VERDICTS = {
    "better": "It worked",
    "worse": "It got worse",
    "unchanged": "No clear change",
    "too_early": "Too early to tell",
    "no_baseline": "Nothing to compare with",
}


def headline(item: Item, link_exists: bool | None) -> str:
    """With the fields {source}, {target} and {intended}."""
    more = item.facts.get("source_count", 1) - 1
    on = "on {source}" + (f" and {counted(more, 'other page')}" if more else "")
    match item.kind:
        case "add_link" | "misplaced" | "buried" if link_exists:
            return "Make the link from {source} to {target} easier to see"
        case "add_link":
            return "Link to {target} from {source}"
        case "misplaced":
            return "List {target} under {source}"
        case "broken_link":
            return f"Fix the link to {{target}} {on}" + (
                ": it probably means {intended}" * bool(item.facts["intended"])
            )
        case "redirected_link" if item.facts["intended"] == item.target:
            return f"Use the exact address of {{target}} in the link {on}"
        case "redirected_link":
            return f"Point the link to {{target}} {on} straight at {{intended}}"
        case "buried":
            return "Link to {target} from the home page or the menu"
        case "hub":
            return f"Make a page that brings together {{source}}, {{target}} and {len(item.facts['pages']) - 2} more"


def sentence(item: Item, link_exists: bool | None) -> str:
    return headline(item, link_exists).format(
        source=item.source, target=item.target, intended=item.facts.get("intended")
    )


def reason(item: Item, link_exists: bool | None) -> str:
    facts, sessions = item.facts, count(item.sessions)
    match item.kind:
        case "add_link":
            return f"{_share(item)} went on to it by a detour of {_effort(item)}. {_link_note(item, link_exists)}"
        case "misplaced":
            return (
                f"{_share(item)} backed out and found it elsewhere, in {_effort(item)}. {_link_note(item, link_exists)}"
            )
        case "broken_link":
            left = percent(facts["left"] / item.sessions)
            via = f" The link itself is to {facts['via']}, which redirects there." if facts.get("via") else ""
            return f"{sessions} sessions got error {facts['status']} there, and {left} of them went no further.{via}"
        case "redirected_link":
            cause = " A slash, https or www is probably missing." * (facts["intended"] == item.target)
            return f"{sessions} sessions waited for a {facts['status']} redirect.{cause}"
        case "buried":
            share = percent(item.sessions / facts["source_sessions"])
            return f"It is {facts['depth']} clicks deep, yet {share} of those who go on from the home page find it."
        case "hub":
            went = f"{sessions} sessions went from one of these pages to another"
            return f"{went}, and no page was seen to link to most of them."


def outcome(change: Change) -> str:
    if change.verdict == "no_baseline":
        return "The four weeks before the change have no session with this trouble. Is the date right?"
    before = f"{percent(change.before.value)} of {count(change.before.total)} before"
    if not change.after.total:
        return f"{before}; no sessions since."
    low, high = (f"{100 * edge:+.1f}".replace("-", "−") for edge in change.interval)
    after = f"{percent(change.after.value)} of {count(change.after.total)} after"
    return f"{before}, {after}. The change is between {low} and {high} points (95% interval)."


def _share(item: Item) -> str:
    total = item.facts["source_sessions"]
    return f"Of {count(total)} sessions on that page, {count(item.sessions)} ({percent(item.sessions / total)})"


def _effort(item: Item) -> str:
    lift = item.facts["lift"]
    times = "" if not lift else ", over 100× chance" if lift > 100 else f", {ratio(round(lift))} chance"
    return f"{item.facts['clicks']:.2g} clicks{times}"


def _link_note(item: Item, link_exists: bool | None) -> str:
    if link_exists is None:
        return f"{'Hardly any' if item.facts['direct_clicks'] else 'No'} direct click was seen."
    return "The link map has this link, so people overlook it." if link_exists else "The link map has no such link."
