import polars as pl
import pytest

from weblogmine.engine.logs.cleaner import Cleaner
from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.logs.kinds import Target
from weblogmine.engine.logs.names import fold_host
from weblogmine.engine.logs.settings import CleaningSettings


def facts(addresses, column, ignore_case=False, **settings):
    cleaner = Cleaner(CleaningSettings(**settings), ignore_case=ignore_case)
    return dict(zip(addresses, cleaner.addresses.look_up(pl.Series(list(addresses)))[column], strict=True))


def test_one_page_has_one_name():
    names = {
        "/": "/",
        "/index.php": "/",
        "https://www.example.com:443": "/",
        "http://example.com?utm_source=x": "/",
        "https://example.com/docs/#top": "/docs",
        "/docs/index.html": "/docs",
        "/docs/Default.aspx": "/docs",
        "//docs///": "/docs",
        "/a/../docs/./": "/docs",
        "/docs;jsessionid=0A1B": "/docs",
        "/(S(lit3py55t21z5v55vlm25s55))/docs": "/docs",
        "/%64ocs?PHPSESSID=1": "/docs",
        "/reindex.html": "/reindex.html",
        "/Docs": "/Docs",
        "/caf%c3%a9": "/café",
        "/cafe%CC%81": "/café",
        "/caf\\xC3\\xA9": "/café",
        "/café": "/café",
        "/caf%e9": "/caf%E9",
        "/c++": "/c++",
        "/c%2B%2b": "/c++",
        "/a%2fb": "/a%2Fb",
        "/why%3f": "/why%3F",
        "/100%2541": "/100%2541",
        "/new%0aline": "/new%0Aline",
        "/go/https://example.org/x": "/go/https:/example.org/x",
        "/view.php?utm_medium=x&page=about&token=s3cr3t": "/view.php?page=about",
        "/index.php?title=A+b&ID=7": "/?id=7&title=A b",
        "/?id=7&title=A%20b&id=7": "/?id=7&title=A b",
        "/list?page=": "/list",
        "/unsubscribe?id=someone%40example.com": "/unsubscribe",
        "/viewtopic.php?t=5&sid=abc": "/viewtopic.php?t=5",
        "/news?t=1700000000": "/news",
        "/" + "x" * 900: "/" + "x" * 499,
    }
    assert facts(names, "page") == names


def test_case_is_folded_only_where_the_server_ignores_it():
    assert facts(["/Docs/A.aspx?ID=Ab"], "page", ignore_case=True) == {"/Docs/A.aspx?ID=Ab": "/docs/a.aspx?id=ab"}


def test_chosen_parameters_and_groups_shape_names():
    names = {"/shop?SKU=4&x=1": "/shop?sku=4", "/product/a/b/": "/product/*", "/product/": "/product", "/aXb": "/aXb"}
    assert facts(names, "page", page_parameters=("sku",), page_groups=("/product/*", "/a.b")) == names


KINDS = {
    Target.PAGE: "/ /guide.pdf /health /feedback /docs/api/users /api/index.html /tag/vue.js/ /tag/vue.js "
    "/wiki/Node.js /administration /blog/login-tips /authors /blog/how-to-reset-password /ws-security /v1.2 "
    "/tag/rss/ /category/feed/ /wiki/Atom /chemistry/atom /docs/api/v2/users /help/reset-password /blog/phpmyadmin "
    "/blog/socket.io/ /blog/intro-to-node.js /cable/hdmi /bundles/summer /ghost/story /blog/.htaccess-tips "
    "/news/ajax-wins.php",
    Target.ASSET: "/a.CSS?v=3 /app.mjs /f.woff2 /clip.mp4 /manifest.json /_next/image?url=x /WebResource.axd?d=1 "
    "/wiki/site.css /docs/app.js /bundles/jquery?v=1 /a.css.br /thumb.php?src=a",
    Target.ICON: "/favicon.ico /apple-touch-icon-120x120.png",
    Target.DOWNLOAD: "/tool.tar.gz",
    Target.FEED: "/feed/ /comments/feed/ /blog/rss.xml /?feed=rss2 /feed/atom/ /index.xml /atom "
    "/tag/rss/feed/ /tags/index.xml /docs/intro/feed/",
    Target.API: "/api/cart /wp-json/ /wp-admin/admin-ajax.php /graphql /healthz /?wc-ajax=x /data.json /wp-cron.php "
    "/shop/api/cart /docs?_rsc=1a /socket.io/?EIO=4 /health/ready /docs/wp-json/x /wiki/api.php "
    "/keepalive.aspx /livewire/update /index.php?option=com_ajax",
    Target.ADMIN: "/wp-login.php /blog/wp-admin/ /admin/ /login /en/sign-in /accounts/login/ /?p=1&preview=true "
    "/password/reset/abc /shop/login /ucp.php?mode=login /help/reset-password/0123456789abcdef0123456789 "
    "/my-account/lost-password/ /users/password/new /unsubscribe/9f86d081 /?option=com_users&view=login",
    Target.ROBOTS_TXT: "/robots.txt",
    Target.CRAWLER_FILE: "/sitemap_index.xml /.well-known/acme-challenge/x /ads.txt /en/robots.txt",
    Target.PROBE: "/.env /.git/config /xmlrpc.php /a?f=../../etc/passwd /wp-config.php.bak "
    "/wp-content/plugins/a/readme.txt",
}


def test_addresses_are_told_apart():
    kinds = {address: kind for kind, addresses in KINDS.items() for address in addresses.split()}
    assert facts(kinds, "target") == kinds


def test_the_admin_can_exclude_pages_and_bring_back_machinery():
    kinds = {"/Private/a": Target.EXCLUDED_PAGE, "/private/open": Target.INCLUDED_PAGE, "/login/": Target.INCLUDED_PAGE}
    assert facts(kinds, "target", excluded_pages=("/private/*",), included_pages=("/login/", "/private/open")) == kinds


@pytest.mark.parametrize(
    ("host", "folded"),
    [("WWW.Example.com:443", "example.com"), ("example.com.", "example.com"), ("[::1]:80", "[::1]"), ("a b", None)],
)
def test_hosts_lose_case_port_and_www(host, folded):
    assert pl.select(fold_host(pl.lit(host))).item() == folded


def test_stored_hashes_are_blake2b():
    # printf '/' | b2sum -l 64
    assert stable_hashes(pl.Series(["/"]))[0].to_bytes(8, "little", signed=True).hex() == "bf3828289c471d90"
