import re

from weblogmine import SOURCE_ROOT

PAGES = [SOURCE_ROOT / "README.md", *(SOURCE_ROOT / "docs").glob("*.md")]


def test_the_settings_page_lists_exactly_the_variables_that_are_read():
    source = (SOURCE_ROOT / "weblogmine/settings.py").read_text()
    read = set(re.findall(r'(?:environ\.get|whole_number|address|existing_folder)\("(\w+)"', source))
    assert set(re.findall(r"^\| `(\w+)`", (SOURCE_ROOT / "docs/settings.md").read_text(), re.MULTILINE)) == read


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()) for page in PAGES}
    assert [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links[PAGES[0]])
