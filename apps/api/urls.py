from django.urls import URLPattern, include, path

from apps.api import views
from apps.api.routes import api

app_name = "api"

_calls = [
    URLPattern(call.pattern, views.by_token(call.callback), name=call.name)
    for call in api.urls[0]
    if isinstance(call, URLPattern) and call.name != "api-root"
]
_unknown = views.by_token(views.unknown)

urlpatterns = [
    path("", views.docs, name="docs"),
    path("openapi.json", views.schema, name="schema"),
    path("v1/", include([*_calls, path("", _unknown, name="api-root"), path("<path:rest>", _unknown, name="unknown")])),
]
