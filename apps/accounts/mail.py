import logging
from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse

logger = logging.getLogger(__name__)


def public_link(view: str, *arguments: object) -> str:
    """Never from the request: its Host header is the sender's to choose."""
    return settings.PUBLIC_URL + reverse(view, args=arguments)


def try_mail(address: str, subject: str, template: str, **context: Any) -> bool:
    if not settings.MAIL_ENABLED:
        return False
    try:
        return bool(send_mail(subject, render_to_string(template, context), None, [address]))
    except (OSError, ValueError) as error:
        logger.error("Could not send mail: %r", error)
        return False
