from django.urls import path

from apps.recommend.views import evaluations, live

app_name = "recommend"
urlpatterns = [
    path("", live.playground, name="playground"),
    path("train/", live.train, name="train"),
    path("progress/", live.progress, name="progress"),
    path("segments/", live.segments, name="segments"),
    path("publish/", live.publish, name="publish"),
    path("related-pages.json", live.related, name="related"),
    path("evaluation/", evaluations.page, name="evaluations"),
    path("evaluation/<int:id>/", evaluations.page, name="evaluation"),
    path("evaluation/<int:id>/progress/", evaluations.progress, name="evaluation_progress"),
    path("evaluation/<int:id>/results.csv", evaluations.results, name="results"),
    path("evaluation/<int:id>/curves.csv", evaluations.curves, name="curves"),
    path("evaluation/<int:id>/delete/", evaluations.delete, name="delete"),
]
