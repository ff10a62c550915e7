import pytest
from playwright.sync_api import expect

from tests.instance import Instance, free_port
from weblogmine.engine.simulate.logtext import log_text
from weblogmine.engine.simulate.traffic import simulate

pytestmark = pytest.mark.browser


def test_an_admin_picks_a_goal_and_the_page_fills_itself_in(tmp_path, chromium):
    (tmp_path / "shop.log").write_bytes(log_text(simulate("shop", pages=60, sessions=4000, days=3)))
    with Instance(tmp_path) as instance:
        instance.run("ingest", "shop", "shop.log")
        instance.run("mine", "shop")
        instance.python("User.objects.create_superuser('admin', password='a long test password')")
        instance.start("serve", "--port", free_port())
        page, errors = chromium.new_page(), []
        page.on("pageerror", errors.append)
        page.goto(f"{instance.address()}/sites/shop/goals/")
        page.fill("[name=username]", "admin")
        page.fill("[name=password]", "a long test password")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="/checkout/thank-you").click()
        expect(page.locator(".findings")).to_contain_text("viewed /help/delivery", timeout=60_000)
        expect(page.locator("figure.chart .scatterlayer .point").first).to_be_visible(timeout=30_000)
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert errors == []
