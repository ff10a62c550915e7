from django.urls import path

from apps.dashboard.views import graph, overview, pages, rules, runs

app_name = "dashboard"
urlpatterns = [
    path("", overview.overview, name="overview"),
    path("progress/", overview.progress, name="progress"),
    path("suggest/", overview.suggest, name="suggest"),
    path("pages/", pages.pages, name="pages"),
    path("page/", pages.page, name="page"),
    path("paths/", pages.paths, name="paths"),
    path("rules/", rules.rules, name="rules"),
    path("rule/", rules.rule, name="rule"),
    path("itemsets/", rules.itemsets, name="itemsets"),
    path("graph/", graph.graph, name="graph"),
    path("runs/", runs.runs, name="runs"),
    path("runs/compare/", runs.compare, name="compare"),
    path("mine/", runs.mine, name="mine"),
]
