from hashlib import blake2b

from apps.sites.models import Site

# Raise one when a change to the engine should make stored files be read, or their sessions cut, again.
READER_VERSION = 1
CUTTER_VERSION = 1


def digest_of(content: bytes) -> str:
    return blake2b(content, digest_size=16).hexdigest()


def fingerprint(*parts: object) -> str:
    return digest_of(repr(parts).encode())


def reading_fingerprint(site: Site) -> str:
    if site.holds_baskets:
        return fingerprint(READER_VERSION)
    return fingerprint(READER_VERSION, site.server_format, site.cleaning_settings())


def cutting_fingerprint(site: Site) -> str:
    return fingerprint(CUTTER_VERSION, site.session_settings())
