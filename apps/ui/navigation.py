"""A site's menu: a few sections, each with its own tabs."""

from dataclasses import dataclass

from apps.sites.models import Site
from apps.ui.links import site_url

APPS_THAT_SHOW_A_RUN = ("dashboard:", "advice:")
BASKET_LABELS = {"Pages": "Items"}

# Each tab is a label, its view, and the other views that it stands for.
SECTIONS: dict[str, list[tuple[str, ...]]] = {
    "Overview": [("Overview", "dashboard:overview")],
    "Advice": [
        ("Advice", "advice:list", "advice:item"),
        ("Placement", "advice:placement"),
        ("Prefetch", "advice:prefetch"),
        ("Link map", "advice:link_map"),
    ],
    "Pages": [("Pages", "dashboard:pages", "dashboard:page"), ("Paths", "dashboard:paths")],
    "Rules": [
        ("Rules", "dashboard:rules", "dashboard:rule"),
        ("Graph", "dashboard:graph"),
        ("Frequent sets", "dashboard:itemsets"),
        ("Runs", "dashboard:runs", "dashboard:compare"),
    ],
    "Predict": [
        ("Recommendations", "recommend:playground"),
        ("On your site", "recommend:publish"),
        ("Evaluation", "recommend:evaluations", "recommend:evaluation"),
        ("Segments", "recommend:segments"),
        ("Goals", "goals:list"),
    ],
    "Logs": [("Files", "logs:files"), ("Upload", "logs:upload"), ("Excluded", "logs:excluded"), ("Jobs", "jobs:list")],
    "Settings": [("Site", "sites:settings"), ("Members", "accounts:members"), ("API tokens", "accounts:tokens")],
}


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    current: bool


def menu(site: Site, view_name: str, run: str) -> tuple[list[Link], list[Link]]:
    """The sections, and the tabs of the current one."""
    current = _current_view(view_name)
    renamed = BASKET_LABELS if site.holds_baskets else {}
    sections, shown_tabs = [], []
    for label, entries in SECTIONS.items():
        tabs = [
            Link(renamed.get(name, name), _url(view, site.slug, run), view == current) for name, view, *_ in entries
        ]
        is_current = any(tab.current for tab in tabs)
        sections.append(Link(renamed.get(label, label), tabs[0].url, is_current))
        if is_current and len(tabs) > 1:
            shown_tabs = tabs
    return sections, shown_tabs


def _url(view: str, slug: str, run: str) -> str:
    return site_url(view, slug, run=run) if run and view.startswith(APPS_THAT_SHOW_A_RUN) else site_url(view, slug)


def _current_view(view_name: str) -> str | None:
    """The tab that lists this view, or else the first tab of the same app."""
    tabs = [views for entries in SECTIONS.values() for _, *views in entries]
    listed = [views[0] for views in tabs if view_name in views]
    same_app = [views[0] for views in tabs if views[0].partition(":")[0] == view_name.partition(":")[0]]
    return next(iter(listed + same_app), None)
