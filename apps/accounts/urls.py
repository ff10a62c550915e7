from django.contrib.auth.views import LogoutView
from django.urls import path

from apps.accounts.views import entry

app_name = "accounts"
urlpatterns = [
    path("setup/<str:secret>/", entry.setup, name="setup"),
    path("sign-in/", entry.sign_in, name="login"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
]
