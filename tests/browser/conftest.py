"""Chromium against a real `weblogmine serve`, with its worker, shared by a module."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.instance import Instance, wait_for

PASSWORD = "a long test password"
# A first run compiles the miner.
MINING_MILLISECONDS = 180_000

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("browser")) as instance:
        instance.start("serve", "--port", 0)
        yield instance


@pytest.fixture(scope="module")
def admin(server, chromium):
    """A browser context, signed in through the link that the first start prints."""

    def setup_link():
        return re.search(r"http://\S+/setup/\S+/", server.output())

    context = chromium.new_context(base_url=server.address(), viewport={"width": 1280, "height": 900})
    tab = context.new_page()
    tab.goto(wait_for(setup_link)[0])
    tab.locator("[name=username]").fill("admin")
    for box in tab.locator("[type=password]").all():
        box.fill(PASSWORD)
    tab.get_by_role("button", name="Create account").click()
    tab.wait_for_url(lambda address: "/setup/" not in address)
    tab.close()
    return context


@pytest.fixture
def page(admin):
    """A tab. The test fails if anything is logged as an error in its console."""
    tab, errors = admin.new_page(), []
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    tab.on("pageerror", lambda error: errors.append(str(error)))
    yield tab
    tab.close()
    assert errors == []


@pytest.fixture(scope="module")
def new_site(admin):
    """Creates a site and uploads logs as a person would. Returns its address once the overview has appeared."""

    def create(name, *logs):
        tab = admin.new_page()
        tab.goto("/new/")
        tab.locator("[name=name]").fill(name)
        tab.get_by_role("button", name="Add the site").click()
        files = [{"name": f"{n}.log", "mimeType": "text/plain", "buffer": log} for n, log in enumerate(logs)]
        tab.wait_for_load_state()
        tab.locator("[type=file]").set_input_files(files)
        expect(tab.get_by_role("heading", name="Overview")).to_be_visible(timeout=MINING_MILLISECONDS)
        expect(tab.get_by_label("Work in progress")).to_have_count(0, timeout=MINING_MILLISECONDS)
        address = tab.url
        tab.close()
        return address

    return create


@pytest.fixture
def charts_drawn(page):
    def wait():
        page.wait_for_load_state()
        expect(page.locator("figure.chart:not([data-drawn])")).to_have_count(0)

    return wait


@pytest.fixture
def serious_findings(page):
    def check(*only_rules):
        options = {"resultTypes": ["violations"]} | ({"runOnly": list(only_rules)} if only_rules else {})
        found = Axe().run(page, options=options).response["violations"]
        serious = (finding for finding in found if finding["impact"] in ("serious", "critical"))
        return [(page.url, finding["id"], finding["nodes"][0]["html"][:200]) for finding in serious]

    return check
