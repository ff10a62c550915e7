"""Later apps declare on their AppConfig what earlier ones should call, so imports run one way and lazily."""

from typing import Any

from django.apps import apps


def declared(attribute: str) -> dict[str, Any]:
    return {name: value for app in apps.get_app_configs() for name, value in getattr(app, attribute, {}).items()}
