from django.urls import path

from apps.goals import views
from apps.goals.models import Goal, Table

app_name = "goals"
urlpatterns = [
    path("", views.goal_list, name="list"),
    path("<int:id>/", views.goal_detail, name="goal"),
    path("tables/<int:id>/", views.table_detail, name="table"),
    *(
        path(f"{folder}<int:id>/{ending}", view, {"model": model}, name=f"{model.kind}_{view.__name__}")
        for folder, model in (("", Goal), ("tables/", Table))
        for ending, view in (("progress/", views.progress), ("rules.csv", views.rules_csv), ("delete/", views.delete))
    ),
]
