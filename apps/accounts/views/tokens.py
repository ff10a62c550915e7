from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps.accounts.access import member_view, owner_view
from apps.accounts.forms import TokenForm
from apps.accounts.links import public_link
from apps.accounts.tokens import issue_token
from apps.sites.models import Site


@never_cache
@member_view
def tokens(request: HttpRequest, site: Site) -> HttpResponse:
    form = TokenForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        secret = issue_token(site, creator=request.user, **form.cleaned_data)
        context = {"site": site, "secret": secret, "api": public_link("api:api-root"), **form.cleaned_data}
        return render(request, "accounts/new_token.html", context)
    context = {"site": site, "form": form, "tokens": site.tokens.select_related("creator")}
    return render(request, "accounts/tokens.html", context)


@owner_view
@require_POST
def revoke(request: HttpRequest, site: Site, token_id: int) -> HttpResponse:
    token = get_object_or_404(site.tokens, id=token_id)
    token.delete()
    messages.success(request, f"The token “{token.name}” is revoked.")
    return redirect("accounts:tokens", site=site.slug)
