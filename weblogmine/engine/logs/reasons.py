"""Why a line is not a person's page view."""

from enum import StrEnum

PAGE_VIEWS = "page_views"


class Reason(StrEnum):
    # Plain from the line alone.
    ASSET = "asset"
    DOWNLOAD = "download"
    FEED = "feed"
    API = "api"
    ADMIN = "admin"
    CRAWLER_FILE = "crawler_file"
    PROBE = "probe"
    EXCLUDED_PAGE = "excluded_page"
    METHOD = "method"
    PREFETCH = "prefetch"
    REDIRECT = "redirect"
    ERROR = "error"
    NO_CONTENT = "no_content"
    # Settled when sessions are cut.
    OTHER_HOST = "other_host"
    DUPLICATE = "duplicate"
    RANGE = "range"
    STAFF = "staff"
    ROBOT_LISTED = "robot_listed"
    ROBOT_AGENT = "robot_agent"
    ROBOT_NONSTOP = "robot_nonstop"
    ROBOT_ROBOTS_TXT = "robot_robots_txt"
    ROBOT_PROBING = "robot_probing"
    ROBOT_RATE = "robot_rate"
    ROBOT_NO_BROWSER = "robot_no_browser"
    ROBOT_NO_ASSETS = "robot_no_assets"
    ROBOT_SPAM = "robot_spam"


# These leave out whole sessions, which are kept so that they can be judged.
SESSION_REASONS = frozenset({Reason.STAFF, *(reason for reason in Reason if reason.name.startswith("ROBOT_"))})

_WORDING: dict[str, tuple[str, str]] = {
    PAGE_VIEWS: ("People's page views", "What sessions, rules and advice are made from."),
    "unreadable": ("Unreadable", "In no known format."),
    "blank": ("Blank lines", ""),
    "header": ("Headers and comments", ""),
    "error_message": ("Error messages", "Written by the server among its requests."),
    "cut_short": ("Cut short", "A last line that was still being written."),
    "too_long": ("Too long", "Longer than any server's line."),
    "no_request": ("No request", "The client sent nothing, or something that is not HTTP."),
    "no_time": ("No readable time", ""),
    "no_status": ("No status", ""),
    "no_client": ("No client", ""),
    "expired": ("Expired", "Older than this site keeps sessions."),
    Reason.ASSET: ("Assets", "Styles, scripts, images, fonts and media."),
    Reason.DOWNLOAD: ("Downloads", "Archives and installers."),
    Reason.FEED: ("Feeds", "RSS, Atom and calendar feeds."),
    Reason.API: ("API calls and polling", "Requests made by scripts and health checks."),
    Reason.ADMIN: ("Admin and login", "Back-office pages, previews, signing in and out."),
    Reason.CRAWLER_FILE: ("Files for crawlers", "robots.txt, sitemaps and the like."),
    Reason.PROBE: ("Probes", "Searches for secrets and weak software."),
    Reason.EXCLUDED_PAGE: ("Excluded pages", "Pages that this site's settings leave out."),
    Reason.METHOD: ("Not GET", "HEAD, POST and other methods."),
    Reason.PREFETCH: ("Prefetches", "Fetched by the browser in case they were wanted."),
    Reason.REDIRECT: ("Redirects", "Kept apart, to find links that should be updated."),
    Reason.ERROR: ("Errors", "Kept apart, to find broken links."),
    Reason.NO_CONTENT: ("No content", "Answered with a status that carries no page."),
    Reason.OTHER_HOST: ("Other hosts", "Views of a host that is not one of this site's."),
    Reason.DUPLICATE: ("Duplicates", "The same visitor, second and page, in this file or an earlier one."),
    Reason.RANGE: ("Further ranges", "More of a document that was already counted."),
    Reason.STAFF: ("Staff", "Listed as staff in this site's settings."),
    Reason.ROBOT_LISTED: ("Robots you listed", "Listed as robots in this site's settings."),
    Reason.ROBOT_AGENT: ("Robots by agent", "The user agent names a crawler, monitor or script."),
    Reason.ROBOT_NONSTOP: ("Never pauses", "Active for most of a day without a break."),
    Reason.ROBOT_ROBOTS_TXT: ("Read robots.txt", "Asked for robots.txt, as crawlers do."),
    Reason.ROBOT_PROBING: ("Probing", "Also searched for secrets or weak software."),
    Reason.ROBOT_RATE: ("Too fast", "More pages than a person could open."),
    Reason.ROBOT_NO_BROWSER: ("Not a browser", "A missing or unknown user agent that did nothing a browser does."),
    Reason.ROBOT_NO_ASSETS: ("No assets or referrers", "No asset loaded in four weeks, and no credible referrer."),
    Reason.ROBOT_SPAM: ("Referrer spam", "Saw only the front page, like all the many others sent by the same host."),
}


def label(reason: str) -> str:
    return _WORDING[reason][0] if reason in _WORDING else reason.replace("_", " ").capitalize()


def explanation(reason: str) -> str:
    return _WORDING[reason][1] if reason in _WORDING else ""
