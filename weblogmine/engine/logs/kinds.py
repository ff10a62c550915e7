"""What an address asks for: a page, or one of the many things that are not."""

from enum import IntEnum

import polars as pl

from weblogmine.engine.logs.names import matches
from weblogmine.engine.logs.settings import CleaningSettings


class Target(IntEnum):
    PAGE = 0
    INCLUDED_PAGE = 1
    EXCLUDED_PAGE = 2
    ASSET = 3
    ICON = 4
    DOWNLOAD = 5
    FEED = 6
    API = 7
    ADMIN = 8
    ROBOTS_TXT = 9
    CRAWLER_FILE = 10
    PROBE = 11


def _words(text: str) -> str:
    return "(?:" + "|".join(text.split()) + ")"


def _ending(extensions: str) -> str:
    return rf"\.{_words(extensions)}$"


def _at_root(names: str) -> str:
    """A first segment, perhaps after a language or a front controller."""
    return rf"^(?:/index\.php|/[a-z]{{2}}(?:-[a-z]{{2}})?)?/{_words(names)}(?:/|$)"


def _anywhere(names: str) -> str:
    return rf"/{_words(names)}(?:/|$)"


def _last(names: str) -> str:
    return rf"/{_words(names)}/?$"


def _parameter(pairs: str) -> str:
    return rf"(?:^|&){_words(pairs)}(?:[=&]|$)"


_SCRIPT = r"(?:\.(?:php|aspx?|jsp|do|action|cgi|html?))?"
_SIGNING_IN = f"(?:log|sign)[-_]?(?:in|out|on|off){_SCRIPT}"
_HIDDEN_FILE = _words("env git svn hg aws ssh ds_store htaccess htpasswd vscode idea docker npmrc bash_history")
# Folders in which an application is often mounted, and folders of writing, whose pages may be named anything.
_MOUNT = _words("app shop store portal backend internal web site cms cart checkout dashboard")
_MANUAL = _words("docs? documentation help guides? tutorials? learn kb faq developers? reference manual")
_INDEX = _words("tags? topics? category categories wiki glossary")

# Lower-case paths. The first kind that fits holds.
_PATHS = {
    Target.ROBOTS_TXT: [r"^/robots\.txt$"],
    Target.PROBE: [
        rf"^/\.{_HIDDEN_FILE}\b|/\.{_HIDDEN_FILE}(?:[/.~]|$)",
        r"/etc/passwd|/win\.ini|/wp-config\.|/vendor/phpunit/|<script|\$\{jndi:|%00",
        _last(r"xmlrpc\.php wlwmanifest\.xml phpinfo\.php eval-stdin\.php web\.config hnap1 th1s_1s_a_4o4\.html"),
        r"^/(?:boaform|gponform)/|/wp-content/uploads/.*\.php$|/wp-content/(?:plugins|themes)/.*\.(?:txt|md)$",
        _ending("bak swp"),
    ],
    Target.ICON: [r"/(?:favicon|apple-touch-icon)[^/]*\.(?:ico|png|svg|gif)$"],
    Target.CRAWLER_FILE: [
        r"^/\.well-known/|/robots\.txt$|sitemap[^/]*\.(?:xml|xsl|txt)(?:\.gz)?$",
        r"^/(?:ads|app-ads|humans|security|llms|llms-full)\.txt$|^/google[0-9a-f]{16}\.html$",
        _last(r"apple-app-site-association (?:browserconfig|crossdomain|opensearch)\.xml"),
    ],
    Target.ASSET: [
        _ending(r"(?:css|m?js)(?:\.(?:gz|br))? cjs [jt]sx scss less map wasm webmanifest htc swf class xsl"),
        _ending("a?png jpe?g jfif gif webp avif heic jxl svgz? ico cur bmp tiff? xbm"),
        _ending("woff2? ttf otf eot glb gltf pbf mvt"),
        _ending("mp[34] m4[absv] mkv mpe?g webm og[gav] opus wav flac aac avi mov wmv flv m3u8 mpd ts vtt"),
        _last(r"manifest\.json (?:web|script)resource\.axd (?:load|css|(?:tim)?thumb|captcha)\.php"),
        _at_root("_next/image _next/static _nuxt _astro _ipx _image _vercel cdn-cgi/image rails/active_storage"),
        r"^/bundles/(?:jquery|modernizr|bootstrap|[\w/-]*(?:js|css|scripts?|styles?)$)",
    ],
    Target.FEED: [
        _ending("rss atom rdf ics"),
        _last(r"feed rss2? (?:feed|rss2?|atom|index)\.xml (?:feed|rss2?|atom)\.(?:php|aspx?|json)"),
        r"^/(?:feeds|rss)/|/feed/(?:rss2?|rdf|podcast)/?$|(?:^|/(?:feed|blog|news|posts|comments))/atom/?$",
    ],
    Target.API: [
        _at_root(r"api rest/v\d+ jsonapi _api _next _matrix cdn-cgi _blazor _ah __\w+ ws ocs socket\.io signalr"),
        _at_root(rf"healthz readyz livez _health _status _?ping (?:heartbeat|keep-?alive|health[-_]?check){_SCRIPT}"),
        _at_root("livewire/(?:update|message) customer/section/load [gj]/collect"),
        _at_root(r"(?:server|nginx|elb|fpm)[-_]status health/(?:live|ready|liveness|readiness)"),
        _at_root(rf"actuator/(?:health|info|metrics|prometheus|env) {_MOUNT}/(?:api|ajax|xhr|graphql)"),
        _anywhere(r"wp-json wc-api sockjs sockjs-node signalr/(?:hubs|negotiate|poll|ping) autodiscover remote\.php"),
        r"^/(?:ajax|xhr|graphql)(?:/|$)|^/[^/]+/api/v\d+/|^/(?:poll|beacon|csp-report)$",
        _last(r"[\w-]*ajax\w*\.(?:php|aspx) (?:api|cron|wp-cron|matomo|piwik)\.php trackback oembed"),
        r"^/20\d\d/.+/embed/?$|/wp-(?:content|includes)/.*\.php$|/notifications?/(?:count|unread|poll|check)$",
        _ending("(?:geo|topo)?json xml ashx asmx axd svc"),
    ],
    Target.ADMIN: [
        _anywhere(r"wp-admin wp-(?:login|signup|activate|register|comments-post|trackback)\.php"),
        _at_root(rf"admin{_SCRIPT} administrator adminer\.php phpmyadmin typo3 umbraco cpanel manager/html"),
        _at_root(f"{_MOUNT}/(?:admin|{_SIGNING_IN}) sessions?/new"),
        r"^/ghost/?$|/phpmyadmin/.*\.php$",
        _at_root(f"{_SIGNING_IN} oauth2? oidc saml2? sso auth signin-oidc"),
        _at_root(f"(?:users?|accounts?|my-account|customer/account|identity/account|members?)/{_SIGNING_IN}"),
        _last(r"(?:log|sign)[-_]?(?:in|out|on|off)\.(?:php|aspx?|jsp|do|action|cgi) special:userlog(?:in|out)"),
        _last("(?:forgot|lost)[-_]?password users?/password(?:/new|/edit)?"),
        # These carry a secret in the path.
        _anywhere("password[-_/]reset reset[-_]password (?:users?|accounts?)/reset"),
        r"/(?:(?:verify|confirm)[-_]email|email/verify|unsubscribe)/.*[0-9]",
    ],
    Target.DOWNLOAD: [_ending("zip gz tgz bz2 xz zst 7z rar tar exe msi dmg pkg deb rpm apk iso jar whl gem bin sql")],
}

# Lower-case queries that turn a page's address into something else.
_QUERIES = {
    Target.PROBE: [
        r"\.\.(?:/|%2f)\.\.(?:/|%2f)|(?:<|%3c)script|union(?:\+|%20)+(?:all(?:\+|%20)+)?select|\$(?:\{|%7b)jndi",
        _parameter("xdebug_session_start allow_url_include"),
    ],
    Target.FEED: [_parameter("feed=(?:rss2?|atom|rdf|podcast|comments-rss2) (?:format|flav)=(?:feed|rss|rss20|atom)")],
    Target.API: [
        _parameter("rest_route wc-ajax wc-api ajax doing_wp_cron relatedposts format=json _wrapper_format"),
        _parameter("option=com_ajax _rsc _data transport=polling"),
    ],
    Target.ADMIN: [
        _parameter("preview=true preview_id customize_changeset_uuid elementor-preview"),
        _parameter("(?:action|mode|do)=log(?:in|out) route=account/log(?:in|out) option=com_users?"),
        _parameter("title=special(?::|%3a)userlog(?:in|out)"),
    ],
}

# Articles about Node.js or a picture, and API documentation, only look like assets and calls.
_LOOKALIKE = "|".join(
    [
        rf"^/wiki/[^/]*:[^/]*$|/{_INDEX}/(?:[^/.]+/?|[^/]+\.js)$",
        r"^(?:/[a-z-]{2,5})?/(?:api|ajax|graphql|auth)/.*\.html?$",
        rf"^(?:/[a-z-]{{2,5}})?/{_MANUAL}/[^.]*$",
        rf"/(?:{_MANUAL}|blog|posts?|articles?)/(?:(?:[^/]*-)?(?:node|next|nuxt|express)|[^/]*-(?:vue|react|d3))\.js$",
    ]
)
# These are machinery wherever they are.
_NO_LOOKALIKE = (
    rf"/special:|\.php$|/wp-(?:admin|json)(?:/|$)|/_next/|(?:reset|password)/[0-9a-z]{{20}}|/{_MANUAL}/(?:.*/)?feed/?$"
)


def target_kinds(paths: pl.Series, queries: pl.Series, pages: pl.Series, settings: CleaningSettings) -> pl.Series:
    """A `Target` for each tidy path, with its query and its page's name."""
    path, query, page = pl.col("path"), pl.col("query"), pl.col("page")
    by_path = _first_fit(path, _PATHS)
    lookalike = by_path.is_in([Target.ASSET, Target.FEED, Target.API, Target.ADMIN]) & path.str.contains(_LOOKALIKE)
    lookalike &= ~path.str.contains(_NO_LOOKALIKE)
    kind = pl.coalesce(
        pl.when(matches(page, settings.included_pages)).then(Target.INCLUDED_PAGE.value),
        pl.when(~lookalike).then(by_path),
        _first_fit(query, _QUERIES),
        pl.when(matches(page, settings.excluded_pages)).then(Target.EXCLUDED_PAGE.value),
        Target.PAGE.value,
    )
    rows = pl.DataFrame({"path": paths.str.to_lowercase(), "query": queries.str.to_lowercase(), "page": pages})
    return rows.lazy().select(target=kind.cast(pl.Int8)).collect().to_series()


def telling_pattern() -> str:
    """Finds the queries that change what an address asks for."""
    return "(?i)" + "|".join(part for parts in _QUERIES.values() for part in parts)


def _first_fit(text: pl.Expr, patterns: dict[Target, list[str]]) -> pl.Expr:
    return pl.coalesce(
        pl.when(text.str.contains("(?-u)" + _ascii_classes("|".join(parts)))).then(kind.value)
        for kind, parts in patterns.items()
    )


def _ascii_classes(pattern: str) -> str:
    """Unicode \\w and \\d take milliseconds to compile, but a wildcard must still match whole characters."""
    return pattern.replace("[^/]", "(?u:[^/])").replace("/.*", "/(?u:.*)").replace("/.+", "/(?u:.+)")
