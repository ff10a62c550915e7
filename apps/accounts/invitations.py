from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from apps.accounts.access import add_owner, is_owner, sites_of
from apps.accounts.credentials import new_secret, secret_digest
from apps.accounts.links import public_link
from apps.accounts.mail import try_mail
from apps.accounts.models import Invitation, Membership
from apps.sites.models import Site

LIFETIME = timedelta(days=7)


def invite(site: Site, *, inviter: Any, email: str, role: str) -> str | None:
    """Replaces any earlier invitation to the address. Returns the link to pass on, unless it was mailed."""
    secret = new_secret()
    with transaction.atomic():
        site.invitations.filter(email__iexact=email).delete()
        invitation = site.invitations.create(
            inviter=inviter, email=email, role=role, digest=secret_digest(secret), expires=timezone.now() + LIFETIME
        )
    link = public_link("accounts:join", secret)
    mailed = try_mail(email, f"Join {site} on weblogmine", "accounts/invitation.txt", invitation=invitation, link=link)
    return None if mailed else link


def find_invitation(secret: str) -> Invitation | None:
    live = Invitation.objects.filter(expires__gt=timezone.now()).select_related("site", "inviter")
    return live.filter(digest=secret_digest(secret)).first()


def offers_nothing(invitation: Invitation, user: Any) -> bool:
    if invitation.role == Membership.Role.OWNER:
        return is_owner(user, invitation.site)
    return sites_of(user).contains(invitation.site)


@transaction.atomic
def accept(invitation: Invitation, user: User) -> bool:
    """Saves the user if new. False if the invitation has been used meanwhile."""
    deleted, _ = Invitation.objects.filter(id=invitation.id).delete()
    if not deleted:
        return False
    if user.pk is None:
        user.save()
    if invitation.role == Membership.Role.OWNER:
        add_owner(user, invitation.site)
    else:
        invitation.site.memberships.get_or_create(user=user, defaults={"role": invitation.role})
    return True
