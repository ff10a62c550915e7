from typing import Any

from django import template

from apps.logs.hosts import other_hosts
from apps.logs.models import LogFile
from apps.logs.notices import logging_notices
from apps.logs.services import SAMPLE_NAME
from apps.sites.models import Site
from weblogmine.engine.logs.limits import MAX_FILE_BYTES, size_text

register = template.Library()


@register.inclusion_tag("logs/notices.html", takes_context=True)
def log_notices(context: template.Context, site: Site) -> dict[str, Any]:
    unread = site.files.filter(state__in=[LogFile.State.REFUSED, LogFile.State.FAILED])
    return {
        "request": context["request"],
        "site": site,
        "notices": logging_notices(site),
        "other_hosts": other_hosts(site),
        "unread": unread.only("name", "error", "site").last(),
        "unread_count": unread.count(),
        "has_sample": site.files.filter(name=SAMPLE_NAME).exists(),
    }


@register.simple_tag
def upload_limit() -> dict[str, Any]:
    return {"bytes": MAX_FILE_BYTES, "text": size_text(MAX_FILE_BYTES)}
