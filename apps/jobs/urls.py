from django.urls import path

from apps.jobs import views

app_name = "jobs"
urlpatterns = [
    path("", views.job_list, name="list"),
    path("<int:job>/retry/", views.retry, name="retry"),
    path("<int:job>/cancel/", views.cancel, name="cancel"),
]
