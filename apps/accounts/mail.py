import logging
from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

logger = logging.getLogger(__name__)


def try_mail(address: str, subject: str, template: str, **context: Any) -> bool:
    if not settings.MAIL_ENABLED:
        return False
    try:
        return bool(send_mail(subject, render_to_string(template, context), None, [address]))
    except (OSError, ValueError) as error:
        logger.error("Could not send mail: %r", error)
        return False
