from django.urls import path

from apps.sites import views

app_name = "sites"
urlpatterns = [
    path("", views.site_list, name="list"),
    path("new/", views.create, name="create"),
    path("sites/<str:site>/settings/", views.site_settings, name="settings"),
    path("sites/<str:site>/settings/add/", views.add_entry, name="add_entry"),
    path("sites/<str:site>/settings/delete/", views.delete, name="delete"),
    path("sites/<str:site>/settings/of/<slug:section>/", views.site_settings, name="section"),
]
