from django.contrib.auth.views import LogoutView
from django.urls import include, path

from apps.accounts.views import entry, members, passwords, profile, tokens

app_name = "accounts"

_of_a_site = [
    path("members/", members.members, name="members"),
    path("members/<int:membership_id>/", members.member, name="member"),
    path("invitations/<int:invitation_id>/withdraw/", members.withdraw, name="withdraw"),
    path("leave/", profile.leave, name="leave"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke"),
]
urlpatterns = [
    path("setup/<str:secret>/", entry.setup, name="setup"),
    path("join/<str:secret>/", entry.join, name="join"),
    path("sign-in/", entry.sign_in, name="login"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("password/", passwords.forgotten, name="forgotten"),
    path("password/<uidb64>/<token>/", passwords.NewPassword.as_view(), name="new_password"),
    path("account/", profile.profile, name="profile"),
    path("sites/<str:site>/", include(_of_a_site)),
]
