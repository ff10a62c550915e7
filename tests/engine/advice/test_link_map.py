import gzip
from io import BytesIO

import pytest

from weblogmine.engine.advice import link_map
from weblogmine.engine.advice.link_map import read_link_map
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.settings import CleaningSettings

SITEMAP = """<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="http://www.google.com/schemas/sitemap-image/1.1">
  <url><loc>https://www.example.com/</loc><lastmod>2026-01-01</lastmod></url>
  <url><loc>
    https://www.example.com/caf%C3%A9/index.html?utm_source=a&amp;x=1
  </loc><image:image><image:loc>https://www.example.com/picture</image:loc></image:image></url>
</urlset>"""
LINKS = """Type,Source,Destination,Anchor
Hyperlink,https://example.com/,https://example.com/about/#team,"About, us"
Hyperlink,https://example.com/,https://other.example.org/about,Out
Hyperlink,https://other.example.org/,https://example.com/in,In
Hyperlink,https://example.com/,mailto:someone@example.com,Mail
Hyperlink,https://example.com/,https://example.com/large.jpg,Picture
HTML Canonical,https://example.com/copy,https://example.com/about,
"""


def read(content, hosts=(), **settings):
    content = content.encode() if isinstance(content, str) else content
    return read_link_map(BytesIO(content), CleaningSettings(**settings), hosts).rows()


@pytest.mark.parametrize(
    "content",
    [
        SITEMAP,
        "\n" + SITEMAP,
        SITEMAP.encode("utf-8-sig"),
        SITEMAP.replace("UTF-8", "UTF-16").encode("utf-16"),
        gzip.compress(SITEMAP.encode()),
        "https://example.com/\r\n\r\nhttps://example.com/café/\r\n",
        "Address,Status Code\nhttps://example.com/,200\nhttps://example.com/café,200\n",
    ],
)
def test_lists_of_pages(content):
    assert read(content) == [(None, "/"), (None, "/café")]


@pytest.mark.parametrize(
    "content", [LINKS, "All Inlinks\n" + LINKS, "from;to\n/;/about/\n", "Source URL\tTarget URL\n/\t/about\n"]
)
def test_only_links_between_the_sites_pages_are_kept(content):
    assert read(content) == [("/", "/about")]


def test_pages_are_grouped_as_the_site_groups_them():
    assert read("/p/1\n/p/2\n", page_groups=("/p/*",)) == [(None, "/p/*")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (SITEMAP[:-20], "not valid XML"),
        ("<sitemapindex/>", "sitemap index"),
        ("<html><body/></html>", "no sitemap"),
        ("<urlset/>", "no address of a page"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><urlset/>', "entities"),
        (gzip.compress(SITEMAP.encode())[:-30], "damaged"),
        ("/a,/b\n/b,/c\n", "no column names"),
        ("name,price\nhat,3\n", "Source"),
        ("https://example.org/", "on example.com"),
    ],
)
def test_refusals_name_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content, hosts=("example.com",))


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(link_map, "MAX_SITEMAP_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read(gzip.compress(SITEMAP.encode()))


def test_doubtful_numbers_in_other_columns_do_not_matter():
    table = 'Address,Words\nhttps://example.com/a,about 900\nhttps://example.com/b,"1,234"\nhttps://example.com/c,800\n'
    assert read(table) == read(table.replace("about ", "")) == [(None, "/a"), (None, "/b"), (None, "/c")]
