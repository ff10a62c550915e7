from django.urls import path

from apps.advice.views import items, tools

app_name = "advice"
urlpatterns = [
    path("", items.ranked_list, name="list"),
    path("item/<slug:key>/", items.item, name="item"),
    path("item/<slug:key>/decide/", items.decide, name="decide"),
    path("advice.csv", items.csv, name="csv"),
    path("report.html", items.report, name="report"),
    path("placement/", tools.placement, name="placement"),
    path("prefetch/", tools.prefetch, name="prefetch"),
    path("speculation-rules.json", tools.speculation_file, name="speculation_file"),
    path("link-map/", tools.link_map, name="link_map"),
    path("link-map/change/", tools.change_link_map, name="change_link_map"),
]
