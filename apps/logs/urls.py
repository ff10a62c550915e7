from django.urls import path

from apps.logs.views import excluded, files, uploads

app_name = "logs"
urlpatterns = [
    path("", files.file_list, name="files"),
    path("<int:file_id>/", files.file_page, name="file"),
    path("<int:file_id>/download/", files.download, name="download"),
    path("<int:file_id>/delete/", files.delete, name="delete"),
    path("upload/", uploads.upload, name="upload"),
    path("sample/", uploads.sample, name="sample"),
    path("split/", uploads.split, name="split"),
    path("excluded/", excluded.excluded_sessions, name="excluded"),
]
