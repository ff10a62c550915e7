import json

import pytest
from django.template.loader import render_to_string

pytestmark = pytest.mark.browser


def test_the_snippets_list_pages_as_text(chromium):
    hostile, asked = "/<b>bold</b>", []
    html = render_to_string("recommend/related_snippet.txt")
    html += render_to_string("recommend/live_snippet.txt", {"api_address": "/suggestions"})

    def answer(route):
        if route.request.url.endswith("/related-pages.json"):
            route.fulfill(body=json.dumps({"/café": ["/beans", hostile]}))
        elif "/suggestions?" in route.request.url:
            asked.append(route.request.url)
            route.fulfill(body=json.dumps({"suggestions": [{"page": hostile}]}))
        else:
            route.fulfill(body=html, content_type="text/html")

    page = chromium.new_page()
    page.route("**/*", answer)
    for path in ("/?p=1", "/café/"):
        page.goto(f"http://localhost{path}", wait_until="networkidle")
    assert page.locator("#related-pages a").all_inner_texts() == ["/beans", hostile]
    assert page.locator("#suggested-pages a").all_inner_texts() == [hostile]
    assert asked[-1].endswith("&page=%2F%3Fp%3D1&page=%2Fcaf%25C3%25A9%2F")
