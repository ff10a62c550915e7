from typing import Annotated

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router, Schema
from ninja.errors import HttpError
from pydantic import Field

from apps.api.auth import SUGGEST, site_of
from apps.recommend.forms import MAX_ADDRESS_LENGTH, MAX_PAGES_ASKED
from apps.recommend.models import LiveModel
from apps.sites.models import Site
from apps.sites.storage import read_bytes

router = Router(tags=["Suggestions"])


class Question(Schema):
    page: list[Annotated[str, Field(max_length=MAX_ADDRESS_LENGTH)]] = Field(
        [],
        max_length=MAX_PAGES_ASKED,
        description="Once for each page viewed, oldest first: a path or a whole address.",
    )
    top: int = Field(5, ge=1, le=50, description="The most to suggest.")


class Suggested(Schema):
    page: str
    score: float


class Suggestions(Schema):
    model: str = Field(description="`popular` if the pages gave the model nothing to go on.")
    suggestions: list[Suggested]


@router.get("/suggestions", auth=SUGGEST, response=Suggestions, url_name="suggestions")
def suggestions(request: HttpRequest, question: Query[Question]) -> dict[str, object]:
    """What to offer a visitor next, best first. Private pages are never named."""
    from apps.recommend.serving import load_suggester, resolve

    site = site_of(request)
    live = _live_model(site)
    suggester = load_suggester(live.name, live.folder)
    found = suggester.suggest(resolve([page for page in question.page if page], site, suggester.facts), question.top)
    return {
        "model": live.name if found and not found[0].fallback else "popular",
        "suggestions": [{"page": each.page, "score": round(each.score, 4)} for each in found],
    }


@router.get("/related-pages", response=dict[str, list[str]], url_name="related_pages")
def related_pages(request: HttpRequest) -> HttpResponse:
    """The related-pages file: for each public page, those to show beside it."""
    return HttpResponse(read_bytes(_live_model(site_of(request)).related_path), content_type="application/json")


def _live_model(site: Site) -> LiveModel:
    live = LiveModel.objects.of(site).only("name", "folder").first()
    if live is None:
        raise HttpError(409, "This site has no recommender yet. Train one on its Recommendations page.")
    return live
