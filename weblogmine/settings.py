"""Everything an operator can set comes from the environment; docs/settings.md lists it."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from environ import Env

from weblogmine import SOURCE_ROOT
from weblogmine.environment import address, existing_folder, private_folder, public_address, stored_secret, whole_number

DATA_DIR = private_folder(os.environ.get("WEBLOGMINE_DATA_DIR") or "~/.local/share/weblogmine")
SECRET_KEY = os.environ.get("WEBLOGMINE_SECRET_KEY") or stored_secret(DATA_DIR / "secret-key")
DEBUG = False
WATCH_ROOT = existing_folder("WEBLOGMINE_WATCH_ROOT")

# The installed package may be read-only, and Numba fails without somewhere to keep compiled code.
if not os.access(Path(__file__).parent, os.W_OK):
    os.environ.setdefault("NUMBA_CACHE_DIR", str(DATA_DIR / "compiled"))

# Address

_address = public_address(address("WEBLOGMINE_URL", "https", "http") or "http://127.0.0.1:8000")
_https = _address.scheme == "https"
PUBLIC_URL = _address.geturl()
PROXY_COUNT = whole_number("WEBLOGMINE_PROXIES", int(_https), least=0)
ALLOWED_HOSTS = [_address.hostname, "localhost", "127.0.0.1", "[::1]"]
PUBLIC_URL_IS_SET = bool(os.environ.get("WEBLOGMINE_URL"))
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL_IS_SET else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
SECURE_HSTS_SECONDS = 30 * 86400 if _https else 0
SECURE_REDIRECT_EXEMPT = [r"^health$"]

# Database, files and mail

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "weblogmine.sqlite3",
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 120, "init_command": "PRAGMA synchronous=NORMAL"},
    }
}
if _database_url := address("DATABASE_URL", "postgres", "postgresql"):
    DATABASES["default"] = Env.db_url_config(_database_url)
DATABASES["default"] |= {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "apps.sites.storage.AtomicFileStorage", "OPTIONS": {"location": DATA_DIR / "files"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := os.environ.get("WEBLOGMINE_S3_BUCKET"):
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": _bucket, "max_memory_size": 64 << 20},
    }
# Not the system's folder, which is often small or held in memory.
FILE_UPLOAD_TEMP_DIR = str(private_folder(str(DATA_DIR / "incoming")))
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

MAIL_ENABLED = bool(os.environ.get("EMAIL_URL"))
vars().update(Env.email_url_config(address("EMAIL_URL", "smtp+tls", *Env.EMAIL_SCHEMES) or "dummymail://"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = os.environ.get("WEBLOGMINE_MAIL_FROM") or f"weblogmine@{_address.hostname}"

# Jobs

BROKER_FILE = DATA_DIR / "broker.sqlite3"
REDIS_URL = address("REDIS_URL", "redis", "rediss", "redis+socket")
JOB_CONCURRENCY = whole_number("WEBLOGMINE_CONCURRENCY", min(os.cpu_count() or 1, 4))
JOB_LEASE_SECONDS = whole_number("WEBLOGMINE_LEASE_SECONDS", 30)
SEND_JOBS = True

# Application

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "apps.ui",
    "apps.sites",
    "apps.accounts",
    "apps.jobs",
    "apps.logs",
    "apps.mining",
    "apps.advice",
    "apps.dashboard",
    "apps.recommend",
    "apps.goals",
    "apps.api",
    "apps.upkeep",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "weblogmine.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "weblogmine.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [SOURCE_ROOT / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False


def _package_folder(package: str, folder: str) -> Path:
    """Found without importing the package, which would slow every command."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / folder


STATIC_URL = "/static/"
STATICFILES_DIRS = [
    SOURCE_ROOT / "static",
    ("plotly", _package_folder("plotly", "package_data")),
    _package_folder("ninja", "static"),
]
WHITENOISE_USE_FINDERS = True

# Sign-in

LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "accounts:login"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# By name and address together, so that a proxy's one address never locks everyone out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "apps.accounts.throttling.client_address"
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False
# The log names a failure's address, but not the username, which is sometimes a mistyped password.
AXES_SENSITIVE_PARAMETERS = ["username"]
PASSWORD_RESET_TIMEOUT = 86400

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # Its traceback advises a setting that operators cannot reach; the error page names the right one.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}
