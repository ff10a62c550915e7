"""Every call carries a token, and the token names the site. Cookies count for nothing here."""

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import APIKeyQuery, HttpBearer

from apps.accounts.models import Token
from apps.accounts.tokens import find_token, note_use
from apps.sites.models import Site

Scope = Token.Scope


class BearerToken(HttpBearer):
    def __init__(self, *scopes: str) -> None:
        super().__init__()
        self.scopes = scopes

    def authenticate(self, request: HttpRequest, token: str) -> Token:
        return _checked(token, self.scopes, f"This call needs a {' or '.join(self.scopes)} token")


class TokenInAddress(APIKeyQuery):
    """Spares browsers a preflight request. Addresses get logged, so only public tokens may travel in them."""

    param_name = "token"

    def authenticate(self, request: HttpRequest, key: str | None) -> Token | None:
        return _checked(key, (Scope.SUGGEST,), "Only a suggest token may go in the address") if key else None


def _checked(secret: str, scopes: tuple[str, ...], refusal: str) -> Token:
    token = find_token(secret.strip())
    if token is None:
        raise HttpError(401, "This token is unknown, or has been revoked.")
    if token.scope not in scopes:
        raise HttpError(403, f"{refusal}; this is a {token.scope} token.")
    note_use(token)
    return token


def site_of(request: HttpRequest) -> Site:
    token: Token = vars(request)["auth"]
    return token.site


WRITE = BearerToken(Scope.WRITE)
READ = BearerToken(Scope.READ, Scope.WRITE)
SUGGEST = [TokenInAddress(), BearerToken(Scope.SUGGEST, Scope.READ, Scope.WRITE)]
