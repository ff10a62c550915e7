from django.apps import AppConfig

from apps.jobs.kinds import JobKind


class LogsConfig(AppConfig):
    name = "apps.logs"
    job_kinds = {
        "parse": JobKind(
            "Reading files", "apps.logs.parsing.parse_files", on_error="apps.logs.services.note_error", essential=False
        ),
        "sessionise": JobKind("Cutting sessions", "apps.logs.sessionising.sessionise", alone=True),
        "copy": JobKind("Copying files", "apps.logs.hosts.copy_files", essential=False),
    }
    exports = {"files": "apps.logs.exports.file_rows", "sessions": "apps.logs.exports.session_rows"}
