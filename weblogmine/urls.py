from django.urls import include, path

handler500 = "apps.upkeep.views.server_error"

urlpatterns = [
    path("", include("apps.sites.urls")),
    path("", include("apps.accounts.urls")),
    path("", include("apps.upkeep.urls")),
    path("api/", include("apps.api.urls")),
    path("sites/<str:site>/", include("apps.dashboard.urls")),
    path("sites/<str:site>/logs/", include("apps.logs.urls")),
    path("sites/<str:site>/jobs/", include("apps.jobs.urls")),
    path("sites/<str:site>/advice/", include("apps.advice.urls")),
    path("sites/<str:site>/recommend/", include("apps.recommend.urls")),
    path("sites/<str:site>/goals/", include("apps.goals.urls")),
]
