"""Django's and Celery's settings, derived from the environment (see `versus.core.config`)."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from kombu import Queue

from versus.core import home
from versus.core.config import config, machine_zone, postgres

_config = config()
_postgres = postgres()
home.make_home(_config.home)

# Django

DEBUG = _config.debug
SECRET_KEY = _config.secret_key or home.secret_key(_config.home)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_config.allowed_hosts]
ROOT_URLCONF = "versus.urls"
WSGI_APPLICATION = "versus.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "unfold",
    "unfold.contrib.filters",
    "unfold.contrib.forms",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "corsheaders",
    "django_celery_beat",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "versus.core",
    "questions",
    "spiders",
    "scheduling",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "versus.core.api.middleware.api_conventions",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "versus.core.api.middleware.size_limit",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

# Served from the installed packages, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LOCALE_PATHS = [Path(__file__).parent / "locale"]
# Django exports this as TZ, so it has to be the machine's: jobs default to it.
TIME_ZONE = machine_zone()

# Database

DATABASES: dict[str, dict[str, Any]]
if _postgres:
    DATABASES = {
        "default": {
            "ENGINE": "versus.core.db.postgresql",
            "HOST": _postgres.host,
            "PORT": _postgres.port,
            "NAME": _postgres.name,
            "USER": _postgres.user,
            "PASSWORD": _postgres.password,
            "OPTIONS": {"connect_timeout": 5, "application_name": "versus"},
        }
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": home.private_file(_config.home / home.DATABASE),
            "OPTIONS": {
                # A transaction that starts as a read cannot wait for the write lock: it fails at once.
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL",
            },
        }
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}
RUNNING_LOCK = _config.home / "running.lock"

# In the database, so that throttles hold across processes and machines.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

# Security

AUTH_USER_MODEL = "core.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "versus.core.roles.RoleBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "versus.core.api.middleware.client_address"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

DATA_UPLOAD_MAX_MEMORY_SIZE = 1024 * 1024
UPLOAD_MAX_BYTES = 128 * 1024 * 1024

if _config.https:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)/?$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS is for this host only: its subdomains and browsers' preload lists are not ours to commit.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
    SESSION_COOKIE_SECURE = True
    CSRF_COOKIE_SECURE = True

# API

CORS_URLS_REGEX = r"^/api/"
CORS_ALLOW_ALL_ORIGINS = "*" in _config.cors_origins
CORS_ALLOWED_ORIGINS = [origin for origin in _config.cors_origins if origin != "*"]
CORS_ALLOW_HEADERS = ["authorization", "content-type", "if-match", "if-none-match"]
CORS_EXPOSE_HEADERS = ["etag", "retry-after"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "versus.core.auth.keys.KeyAuthentication",
        "versus.core.auth.tokens.BearerAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["versus.core.auth.permissions.IsAdmin"],
    "DEFAULT_RENDERER_CLASSES": ["versus.core.api.exact_json.ExactJSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["versus.core.api.exact_json.ExactJSONParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "versus.core.api.exact_json.Negotiation",
    "DEFAULT_SCHEMA_CLASS": "versus.core.api.openapi.Schema",
    "EXCEPTION_HANDLER": "versus.core.api.conventions.handle_exception",
    "DATETIME_FORMAT": "%Y-%m-%dT%H:%M:%SZ",
    "COERCE_DECIMAL_TO_STRING": False,
    "URL_FORMAT_OVERRIDE": None,
    "NUM_PROXIES": 1 if _config.https else 0,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SIMPLE_JWT = {"ACCESS_TOKEN_LIFETIME": timedelta(hours=1), "REFRESH_TOKEN_LIFETIME": timedelta(days=7)}
SPECTACULAR_SETTINGS = {
    "TITLE": "Versus",
    "DESCRIPTION": "A trivia question bank fed by spiders, and scheduled readings of web pages.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

# Admin

UNFOLD = {
    "SITE_TITLE": "Versus",
    "SITE_HEADER": "Versus",
    "SITE_SYMBOL": "fact_check",
    "SITE_URL": None,
    "SHOW_LANGUAGES": True,
    "DASHBOARD_CALLBACK": "versus.web.dashboard.home",
    "SIDEBAR": {"navigation": "versus.web.dashboard.sidebar"},
}

# Celery. A message only wakes a worker, so it is acknowledged early and has no result.

if _config.redis_url:
    CELERY_BROKER_URL = _config.redis_url
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
        "socket_timeout": 15,
        "socket_connect_timeout": 5,
        "socket_keepalive": True,
    }
else:
    CELERY_BROKER_URL = "files://localhost"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(_config.home / "broker")}
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_RESULT_EXPIRES = None  # Otherwise beat adds a daily task to clean results that do not exist.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TIMEZONE = TIME_ZONE

CELERY_TASK_QUEUES = [Queue(name, routing_key=name) for name in ("tick", "crawl", "extract", "outbox")]
CELERY_TASK_DEFAULT_QUEUE = "tick"
CELERY_TASK_ROUTES = {
    "spiders.crawl": {"queue": "crawl"},
    "spiders.read_tables": {"queue": "crawl"},
    "scheduling.run": {"queue": "extract"},
    "scheduling.draft": {"queue": "extract"},
    "core.deliver": {"queue": "outbox"},
}

CELERY_BEAT_SCHEDULER = "versus.core.processes.beat:Scheduler"
CELERY_BEAT_MAX_LOOP_INTERVAL = min(5, _config.tick_seconds)
CELERY_BEAT_SCHEDULE = {
    # DatabaseScheduler ignores `expires`, and knows it as `expire_seconds`.
    task: {"task": task, "schedule": seconds, "options": {"expire_seconds": max(10, round(seconds))}}
    for task, seconds in {
        "scheduling.tick": _config.tick_seconds,
        "spiders.sweep": _config.tick_seconds,
        "core.keep_house": min(15, _config.tick_seconds),
    }.items()
}

# Logging

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "safe": {
            "()": "versus.core.redaction.SafeFormatter",
            "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s",
            "datefmt": "%Y-%m-%d %H:%M:%S",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["stderr"], "level": "INFO"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # Apprise may log an address, and with it a secret.
        "apprise": {"level": "CRITICAL"},
        **{
            name: {"level": "WARNING"}
            for name in ("axes", "celery", "django_celery_beat", "httpx", "httpx2", "kombu")
        },
    },
}
