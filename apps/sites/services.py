from django.db import transaction
from django.utils.text import slugify

from apps.sites.models import Site
from apps.sites.storage import delete_folder
from weblogmine.engine.errors import InputError


def create_site(*, name: str, time_zone: str = "UTC") -> Site:
    name = name.strip()
    if not 0 < len(name) <= 200 or not name.isprintable():
        raise InputError("A site's name must be 1 to 200 printable characters.")
    stem = ".".join(filter(None, (slugify(part, allow_unicode=True) for part in name.split("."))))[:80] or "unnamed"
    slug, number = stem, 1
    while True:
        site, created = Site.objects.get_or_create(slug=slug, defaults={"name": name, "time_zone": time_zone})
        if created:
            return site
        number += 1
        slug = f"{stem}-{number}"


def find_site(name: str) -> Site | None:
    """The site that a command means, by the short name in its address or else by its full name."""
    named = list(Site.objects.filter(slug=name) or Site.objects.filter(name=name.strip()))
    if len(named) > 1:
        raise InputError(f"Several sites are called {name}; use one of: {', '.join(site.slug for site in named)}.")
    return named[0] if named else None


def get_site(name: str) -> Site:
    if site := find_site(name):
        return site
    known = ", ".join(Site.objects.values_list("slug", flat=True)[:20])
    raise InputError(f"There is no site {name}. " + (f"Sites: {known}." if known else "`ingest` creates one."))


def lock_site(site_id: int) -> Site | None:
    """Hold the site's row until the transaction ends. None if the site has been deleted."""
    return Site.objects.select_for_update(no_key=True).filter(id=site_id).order_by().first()


def delete_site(site: Site) -> None:
    # Running jobs lock their own row before the site's, so taking them together could deadlock.
    site.jobs.all().delete()
    with transaction.atomic():
        lock_site(site.id)
        site.delete()
    delete_folder(site.folder)
