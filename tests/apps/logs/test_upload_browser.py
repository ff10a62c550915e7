from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.instance import Instance, free_port
from tests.logs import NOON, log_of

pytestmark = pytest.mark.browser

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.querySelector(".dropzone").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_dropped_files_lead_to_results_with_no_further_click(tmp_path, chromium):
    logs = [(f"{day}.log", log_of([["/a", "/b"]] * 20, NOON + timedelta(day)).decode()) for day in range(3)]
    with Instance(tmp_path) as instance:
        instance.start("serve", "--port", free_port())
        address = instance.address()
        instance.python("User.objects.create_user('owner', password='a long test password')")
        page, errors = chromium.new_page(timezone_id="Asia/Tokyo"), []
        page.on("pageerror", errors.append)
        page.goto(address)
        page.fill("[name=username]", "owner")
        page.fill("[name=password]", "a long test password")
        page.keyboard.press("Enter")
        expect(page.locator("[name=time_zone]")).to_have_value("Asia/Tokyo", timeout=20_000)
        page.fill("[name=name]", "example.com")
        page.get_by_role("button", name="Add the site").click()
        page.wait_for_url("**/sites/example.com/")
        page.evaluate(DROP, [*logs, ("empty.log", "")])
        expect(page.locator(".stats dd").first).to_have_text("60", timeout=90_000)
        expect(page.locator(".notice.error")).to_contain_text("empty.log could not be read")
        assert errors == []
