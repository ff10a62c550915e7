import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_the_reference_makes_a_call_offline_and_within_the_policy(server, page):
    token, requests = server.add_site("scripted"), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto("/api/")
    page.get_by_role("button", name="Authorize").click()
    dialog = page.locator(".auth-container", has_text="Bearer")
    dialog.locator("input").fill(token)
    dialog.get_by_text("Authorize", exact=True).click()
    dialog.get_by_text("Close").click()
    page.get_by_text("See what the site is working on").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"site": "scripted"')
    assert [url for url in requests if not url.startswith((server.address(), "data:", "blob:"))] == []
