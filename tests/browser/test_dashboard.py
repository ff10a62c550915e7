import csv
import re
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from apps.ui.navigation import SECTIONS
from tests.logs import log_of
from weblogmine.engine.simulate.faults import Plan
from weblogmine.engine.simulate.logtext import daily_logs
from weblogmine.engine.simulate.traffic import simulate

pytestmark = pytest.mark.browser

MARKUP = "/x/<sup>up</sup>"
LINK = "/x/<a>link</a>"
FORMULA = "/x/;=1+1"


@pytest.fixture(scope="module")
def simulation():
    return simulate("shop", pages=60, sessions=1500, days=3, plan=Plan(2, 0, 1, 0, 0, 0, share=0.04))


@pytest.fixture(scope="module")
def shop(new_site, simulation):
    return new_site("shop.example.com", *(log for _, log in daily_logs(simulation)))


def query_of(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def middle_of(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_an_upload_leads_to_rules_a_graph_and_advice(page, shop, simulation, charts_drawn):
    page.goto(shop)
    expect(page.get_by_label("Totals")).to_contain_text("1,500")
    page.get_by_role("link", name="All rules").click()
    expect(page.locator("table.rules tbody tr")).to_have_count(25)
    page.get_by_role("link", name="Graph", exact=True).click()
    charts_drawn()
    expect(page.locator("#network .textpoint text", has_text="/cart")).to_have_count(1)
    page.get_by_role("link", name="Advice", exact=True).click()
    for kind in ("add_link", "broken_link"):
        for name in simulation.answers[kind][0]:
            expect(page.locator("main")).to_contain_text(name.rstrip("/"))


def test_filters_live_in_the_address_and_the_export(page, shop):
    page.goto(f"{shop}rules/")
    page.get_by_label("If", exact=True).fill("/checkout/*")
    page.get_by_label("Length", exact=True).select_option("2")
    page.get_by_text("Columns and limits").click()
    page.get_by_label("Confidence at least").fill("60%")
    page.get_by_role("checkbox", name="Jaccard").check()
    page.get_by_role("button", name="Apply").click()
    page.locator("thead").get_by_role("link", name="Jaccard").click()
    page.wait_for_url(re.compile("sort=-jaccard"))
    assert query_of(page).keys() == {"if", "length", "min_confidence", "column", "sort"}
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert 0 < len(rows) == page.locator("table.rules tbody tr").count()
    assert all("/checkout" in row["antecedent"] and float(row["confidence"]) >= 0.6 for row in rows)
    assert [row["jaccard"] for row in rows] == sorted((row["jaccard"] for row in rows), key=float, reverse=True)


def test_a_box_on_the_scatter_becomes_limits(page, shop, charts_drawn):
    page.goto(f"{shop}rules/")
    charts_drawn()
    box = page.locator("#scatter .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.2, box["y"] + box["height"] * 0.2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.8, box["y"] + box["height"] * 0.6, steps=4)
    page.mouse.up()
    page.wait_for_url(re.compile("min_support"))
    low, high = (float(query_of(page)[f"{end}_confidence"].rstrip("%")) for end in ("min", "max"))
    assert (low, high) == (pytest.approx(42, abs=2), pytest.approx(85, abs=2))
    shown = [float(cell.rstrip("%")) for cell in page.locator("td[data-label=Confidence]").all_inner_texts()]
    assert shown and low - 1 <= min(shown) and max(shown) <= high + 1


def test_the_graph_zooms_and_focuses(page, shop, charts_drawn):
    page.goto(f"{shop}graph/")
    charts_drawn()
    labels = page.locator("#network .textpoint text")
    expect(labels.first).to_be_visible()
    boxes = labels.evaluate_all("labels => labels.map(label => label.getBoundingClientRect().toJSON())")
    assert len(boxes) >= 36
    for place, a in enumerate(boxes):
        for b in boxes[:place]:
            assert (
                min(a["right"], b["right"]) <= max(a["x"], b["x"])
                or min(a["bottom"], b["bottom"]) <= max(a["y"], b["y"]) + 2
            )

    page.get_by_role("button", name="Zoom in").click()
    expect(labels).not_to_have_count(len(boxes))
    page.get_by_role("button", name="Fit").click()
    expect(labels).to_have_count(len(boxes))

    page.mouse.click(
        *middle_of(page.locator("#network .scatterlayer .trace").nth(-2).locator(".point").nth(1)), delay=150
    )
    page.wait_for_url(re.compile("page="))
    expect(page.locator("#graph-caption")).to_contain_text(f"Around {query_of(page)['page']}:")

    page.get_by_label("Focus on").fill("thank")
    # Focusing the box first lists the names that match its old text.
    expect(page.locator("#page-names option")).to_have_count(1)
    expect(page.locator("#page-names option")).to_have_attribute("value", "/checkout/thank-you")
    page.keyboard.press("Enter")
    expect(page.locator("#graph-caption")).to_contain_text("Around /checkout/thank-you:")


def test_markup_in_paths_stays_text(page, new_site, charts_drawn):
    site = new_site("markup.example.com", log_of([[MARKUP, LINK, FORMULA]] * 30 + [["/a", "/b", "/c"]] * 30))
    for path in ("graph/", "graph/?view=matrix", "paths/", f"page/?page={quote(FORMULA)}"):
        page.goto(site + path)
        charts_drawn()
        expect(page.locator("figure svg text", has_text=LINK).first).to_be_visible()
        expect(page.locator("main sup, figure svg a")).to_have_count(0)
    page.goto(f"{site}rules/?if={quote(MARKUP)}")
    charts_drawn()
    page.mouse.move(*middle_of(page.locator("#scatter .point").first))
    expect(page.locator("#scatter .hovertext")).to_contain_text(MARKUP)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert ";'=1+1" in download.value.path().read_text()


def test_a_period_is_mined_and_compared(page, shop):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(shop)
    page.locator("details.period summary").click()
    for whole in (page.locator(".period .menu-items"), page.get_by_role("link", name="Settings")):
        expect(whole).to_be_in_viewport(ratio=0.99)
    page.get_by_label("To", exact=True).fill("2025-03-03")
    page.get_by_role("button", name="Mine these days").click()
    expect(page.locator("main > .notice").first).to_contain_text("Showing 3 Mar 2025", timeout=60_000)
    page.goto(f"{shop}runs/")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("heading", name="Nothing changed beyond chance")).to_be_visible()


MENU = [(view, "") for tabs in SECTIONS.values() for _, view, *_ in tabs]
DETAILS = [
    ("dashboard:page", "?page=/cart"),
    ("dashboard:rule", "?if=/checkout&then=/cart"),
    ("dashboard:graph", "?view=matrix"),
]


@pytest.mark.parametrize(("view", "query"), MENU + DETAILS)
def test_no_serious_accessibility_finding(page, shop, charts_drawn, serious_findings, view, query):
    """Wide and light, then phone-sized and dark."""
    assert page.goto(reverse(view, args=["shop.example.com"]) + query).ok
    charts_drawn()
    assert serious_findings() == []
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
    assert serious_findings("color-contrast", "scrollable-region-focusable") == []
