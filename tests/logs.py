"""Small access logs with known sessions."""

from datetime import UTC, datetime, timedelta

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)


def line(page, when=NOON, client="192.0.2.1", referrer="-", status=200, agent=BROWSER):
    if referrer.startswith("/"):
        referrer = f"https://www.example.com{referrer}"
    return f'{client} - - [{when:%d/%b/%Y:%H:%M:%S %z}] "GET {page} HTTP/1.1" {status} 512 "{referrer}" "{agent}"\n'


def visit(pages, when=NOON, client="192.0.2.1", pause=40):
    """The lines of a person who clicks from page to page, loading a stylesheet with each."""
    lines = []
    for step, (referrer, page) in enumerate(zip(["-", *pages], pages, strict=False)):
        moment = when + timedelta(seconds=pause * step)
        lines += [line(page, moment, client, referrer), line("/site.css", moment, client, page)]
    return lines


def log_of(sessions, when=NOON):
    """A log in which each list of pages is one session, by a visitor of its own."""
    visits = (
        visit(pages, when + timedelta(seconds=number), f"198.18.{number // 250}.{number % 250 + 1}")
        for number, pages in enumerate(sessions)
    )
    return "".join(line for lines in visits for line in lines).encode()
