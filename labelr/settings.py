"""Django's settings, from the environment. With none set, Labelr runs embedded."""

import sys
from datetime import timedelta
from functools import partial
from typing import Any

import environ

from labelr import environment as env

DATA_DIR = env.data_folder()
SECRET_KEY = env.text(
    "LABELR_SECRET_KEY", ".{50,}", "at least 50 random characters"
) or env.stored_secret(DATA_DIR)
DEBUG = False
ROOT_URLCONF = "labelr.urls"
USE_I18N = False
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "annotations",
    "models_ml",
    "frontend",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]

MIDDLEWARE = [
    "labelr.server.middleware.observe",
    "csp.middleware.CSPMiddleware",
    "labelr.server.middleware.answer_probes",
    "labelr.server.middleware.explain_errors",
    "labelr.server.addresses.require_https",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "frontend.middleware.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "labelr.server.first_start.context",
            ]
        },
    }
]

# Addresses. Labelr speaks no TLS itself, so an https address means that a proxy is in front.

public = env.url(
    "LABELR_URL", r"https?://[\w.:\[\]-]+(?a:/[\w~-][\w.~-]*)*/?", "https://example.org/labelr/"
)
PUBLIC_URL = env.origin(public) if public else ""  # Without the sub-path, which `reverse` adds.
FORCE_SCRIPT_NAME = (public and public.path.rstrip("/")) or None
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if public:
    ALLOWED_HOSTS.append(public.netloc.removesuffix(f":{public.port}"))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
HTTPS = PUBLIC_URL.startswith("https:")
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
CSRF_FAILURE_VIEW = "labelr.server.addresses.csrf_failure"
if FORCE_SCRIPT_NAME:
    # The host has other sites, with cookies of their own, and HSTS is for its owner to decide.
    SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{FORCE_SCRIPT_NAME}/"
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "labelr-sessionid", "labelr-csrftoken"
    MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
    SILENCED_SYSTEM_CHECKS = ["security.W004"]
elif HTTPS:
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600

# Database, queue and files

database: dict[str, Any]
if env.url(
    "DATABASE_URL", r"postgres(ql)?://[^/]*/[^/?]+(\?.*)?", "postgres://user:pw@host/labelr"
):
    database = environ.Env.db_url_config(env.text("DATABASE_URL"))
    database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
else:
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / env.DATABASE,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=67108864",
        },
    }
DATABASES = {"default": database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

JOB_SENDER = "labelr.server.broker.send"
JOB_LEASE_SECONDS = env.number("LABELR_JOB_LEASE_SECONDS", 30)
REDIS = env.url("REDIS_URL", r"rediss?://[^/]+(/\d*)?(\?.*)?", "redis://host:6379/0")
QUEUE_FILE = DATA_DIR / "queue.sqlite3"
ADDRESS_FILE = DATA_DIR / "address"  # Where `labelr serve` last listened, for commands' links.
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS:
    CELERY_BROKER_URL = env.verified(REDIS)
    CELERY_BROKER_TRANSPORT = "labelr.server.transport:Redis"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 2}
else:
    # The file's path stays out of the URL, which would end it at a "?" or ";".
    CELERY_BROKER_URL = "sqlite:///queue"
    CELERY_BROKER_TRANSPORT = "labelr.server.transport:SQLite"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"creator": partial(env.open_queue, QUEUE_FILE)}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_QUEUES = {name: {"routing_key": name} for name in ("imports", "training", "analysis")}
CELERY_TASK_DEFAULT_QUEUE = "imports"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "threads" if sys.platform == "win32" else "prefork"
# A fork would copy the sweeper's locks and SQLite's, without the thread that releases them.
CELERY_WORKER_POOL_START_METHOD = "spawn"
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 120
CELERY_WORKER_LOST_WAIT = 1
CELERY_WORKER_PREFETCH_MULTIPLIER = 16
CELERY_WORKER_ENABLE_REMOTE_CONTROL = bool(REDIS)  # The SQLite broker cannot broadcast.

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "labelr.server.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.text("LABELR_S3_BUCKET", r"[a-z0-9][a-z0-9.-]{2,62}", "a bucket's bare name"):
    env.require("boto3", "LABELR_S3_BUCKET", extra="s3")
    from botocore.config import Config

    endpoint = env.url("LABELR_S3_ENDPOINT", r"https?://.+", "https://s3.example.org")
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": bucket,
            "endpoint_url": endpoint and endpoint.geturl(),
            "client_config": Config(
                # By default a store that is down would hold a request for minutes.
                connect_timeout=3,
                retries={"max_attempts": 2},
                # Many stores other than Amazon's refuse boto3's checksums, or store them as data.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
            "max_memory_size": 16 * 2**20,
        },
    }
STATIC_URL = f"{FORCE_SCRIPT_NAME or ''}/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 24 * 3600

# Limits

MAX_REQUEST_BYTES = 2**30
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
MAX_JSON_DEPTH = 32

# Logins

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"

# Name and address together, so that nobody can lock out a colleague or a whole lab.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_CALLABLE = "labelr.server.middleware.locked_out"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

# API

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotations.api.guards.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": f"{env.number('LABELR_API_CALLS_PER_MINUTE', 6000)}/min"},
    "DEFAULT_PARSER_CLASSES": [
        "annotations.api.guards.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["annotations.api.rendering.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotations.api.guards.AnyAccept",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "annotations.api.guards.Pagination",
    "DEFAULT_METADATA_CLASS": None,  # The schema says what OPTIONS would.
    "DEFAULT_SCHEMA_CLASS": "annotations.api.schema.Schema",
    "EXCEPTION_HANDLER": "annotations.api.errors.handle",
    "PAGE_SIZE": 50,
    "URL_FORMAT_OVERRIDE": None,
}
KNOX_TOKEN_MODEL = "annotations.Token"
MIGRATION_MODULES = {"knox": None}  # They would make a table for the model that ours replaces.
REST_KNOX = {"TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {
    "TITLE": "Labelr",
    "DESCRIPTION": "Replays, action lists, annotations, agreement, models and predictions.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/(projects/{project_id}/(?=.))?",
    # A box for the cookie would ignore what is typed in it, and answer by the browser's login.
    "AUTHENTICATION_WHITELIST": ["annotations.api.guards.TokenAuthentication"],
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Choices stay in their fields, and need no names of their own.
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SERVERS": [{"url": FORCE_SCRIPT_NAME}] if FORCE_SCRIPT_NAME else [],
}

# Logs

LOG_FORMAT = env.choice("LABELR_LOG_FORMAT", "text", "json")
LOG_LEVEL = env.choice("LABELR_LOG_LEVEL", "warning", "debug", "info", "error").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "labelr.server.logs.text_formatter"},
        "json": {"()": "labelr.server.logs.json_formatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{app: {"level": LOG_LEVEL} for app in ("annotations", "frontend", "labelr", "models_ml")},
        "django": {"handlers": [], "level": "WARNING"},
        # This one would log the path of each refusal, and one-time links hold their secret there.
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
