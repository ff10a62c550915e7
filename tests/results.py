"""What a site shows, in a form that can be compared between sites."""

from django.utils.module_loading import import_string

from apps.sites.plugins import declared


def exported(site, table):
    return list(import_string(declared("exports")[table])(site))


def results(site):
    return {table: exported(site, table) for table in ("sessions", "itemsets", "rules", "advice")}


def session_pages(site):
    return [row["pages"] for row in exported(site, "sessions")]
