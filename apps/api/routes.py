from django.http import Http404
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from apps.api import files, results, runs
from apps.api.auth import READ
from apps.api.errors import answer
from apps.recommend.api import router as suggestions

api = NinjaAPI(
    title="weblogmine",
    version="1",
    description="A token belongs to one site, so no address names the site. Owners make tokens under Settings.",
    urls_namespace="api",
    auth=READ,
    openapi_url=None,
)
for kind in (Exception, Http404, HttpError, ValidationError):
    api.add_exception_handler(kind, answer)

for router in (files.router, runs.router, results.router, suggestions):
    api.add_router("", router)
