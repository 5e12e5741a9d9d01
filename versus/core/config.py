"""The settings that come from the environment. Importing this does not load Django."""

import functools
import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar, cast
from urllib.parse import parse_qsl, urlencode, urlsplit
from zoneinfo import ZoneInfo

import tzlocal
from pydantic import Field, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

DEFAULT_SCHEDULE = Path("config/schedule.json")
_PREFIXES = ("VERSUS_", "DB_", "REDIS_URL", "SCRAPER_DIR")
_CHECKOUT = Path(__file__).resolve().parents[2]
SHIPPED_SCHEDULE = _CHECKOUT / DEFAULT_SCHEDULE


class ConfigError(Exception):
    """A setting that cannot be used; the message names it."""


class Postgres(BaseSettings):
    """`DB_*`, with the specification's defaults. Setting any of them selects PostgreSQL."""

    model_config = SettingsConfigDict(env_prefix="DB_", env_ignore_empty=True)

    host: str = "localhost"
    port: int = Field(5432, ge=1, le=65535)
    name: str = "versus"
    user: str = "versus"
    password: str = Field("versus", repr=False)


class Config(BaseSettings):
    """`VERSUS_*`, and the variables that go by another name."""

    model_config = SettingsConfigDict(env_prefix="VERSUS_", env_ignore_empty=True)

    home: Path = Path("~/.versus")
    schedule_as_given: Path | None = Field(None, validation_alias="VERSUS_SCHEDULE")
    scraper_dir: Path | None = Field(None, validation_alias="SCRAPER_DIR")
    redis_url: str | None = Field(None, validation_alias="REDIS_URL", repr=False)

    model: str | None = None
    model_url: str | None = Field(None, repr=False)
    model_key: str | None = Field(None, repr=False)
    chromium: str | None = None

    lease_seconds: float = Field(60, ge=1)
    queue_seconds: float = Field(6 * 3600, ge=1)
    tick_seconds: float = Field(60, ge=1)

    alert_urls: Annotated[list[str], NoDecode] = Field([], repr=False)
    alert_language: Literal["en", "es"] = "en"
    ping_url: str | None = Field(None, repr=False)
    metrics_token: str | None = Field(None, repr=False)

    admin_password: str | None = Field(None, repr=False)
    secret_key: str | None = Field(None, min_length=32, repr=False)
    allowed_hosts: Annotated[list[str], NoDecode] = []
    cors_origins: Annotated[list[str], NoDecode] = []
    https: bool = False
    debug: bool = False

    @field_validator("alert_urls", mode="before")
    @classmethod
    def _split_urls(cls, value: object) -> object:
        # Spaces only: an Apprise URL may hold commas.
        return [url.rstrip(",") for url in value.split()] if isinstance(value, str) else value

    @field_validator("allowed_hosts", "cors_origins", mode="before")
    @classmethod
    def _split_hosts(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("cors_origins")
    @classmethod
    def _check_origins(cls, given: list[str]) -> list[str]:
        """As a browser names them: in lower case, with no final slash and no default port."""
        origins = [origin.lower().removesuffix("/") for origin in given]
        if not all(re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/?#@*]+", origin) for origin in origins):
            raise ValueError("each must be a scheme and a host, such as https://game.example.com, or *")
        return [re.sub(r"^(http://.+):80$|^(https://.+):443$", r"\1\2", origin) for origin in origins]

    @field_validator("redis_url")
    @classmethod
    def _check_redis(cls, value: str | None) -> str | None:
        if value and not value.startswith(("redis://", "rediss://")):
            raise ValueError("it must start with redis:// or rediss://")
        if value and value.startswith("rediss://"):
            # Unless it is told to, Celery verifies nothing.
            parts = urlsplit(value)
            options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(parts.query))
            options["ssl_cert_reqs"] = options["ssl_cert_reqs"].lower().removeprefix("cert_")
            if options["ssl_cert_reqs"] not in ("required", "optional", "none"):
                raise ValueError("ssl_cert_reqs must be required, optional or none")
            options.setdefault("ssl_check_hostname", str(options["ssl_cert_reqs"] != "none").lower())
            return parts._replace(query=urlencode(options)).geturl()
        return value

    @model_validator(mode="after")
    def _settle_paths(self) -> Self:
        self.home = self.home.expanduser().absolute()
        if self.scraper_dir:
            self.scraper_dir = self.scraper_dir.expanduser().absolute()
        return self

    @property
    def schedule(self) -> Path:
        """The schedule file: the one named, the one this home has adopted, or the first that is found."""
        given, own = self.schedule_as_given, self.home / DEFAULT_SCHEDULE
        if not given and (remembered := self.remembered_schedule):
            # A copy in the home still comes before one that was only found elsewhere.
            return own if remembered.match(str(DEFAULT_SCHEDULE)) and own.exists() else remembered
        folders = [self.home, Path.cwd()] if given else [self.home, Path.cwd(), _CHECKOUT]
        places = [folder / (given or DEFAULT_SCHEDULE).expanduser() for folder in folders]
        return next((place for place in places if place.exists()), places[0])

    @property
    def schedule_note(self) -> Path:
        """Where a tick notes which file it has adopted, so that another shell finds the same."""
        return self.home / "schedule.path"

    @property
    def remembered_schedule(self) -> Path | None:
        try:
            noted = self.schedule_note.read_text(encoding="utf-8").strip()
        except (OSError, ValueError):
            return None
        return self.home / noted if noted else None

    @property
    def uses_language_model(self) -> bool:
        return self.model != "none"

    def paths_for_child(self) -> dict[str, str]:
        """The paths as absolute ones, for a process that runs in another folder."""
        paths = {"VERSUS_HOME": str(self.home), "VERSUS_SCHEDULE": str(self.schedule)}
        return paths | ({"SCRAPER_DIR": str(self.scraper_dir)} if self.scraper_dir else {})


S = TypeVar("S", bound=BaseSettings)


def read(kind: type[S]) -> S:
    """Read a group of settings, naming the variable (never its value) when one is wrong."""
    ours = tuple((name, os.environ[name]) for name in os.environ if name.startswith(_PREFIXES))
    return cast(S, _read(kind, ours))


@functools.lru_cache(maxsize=16)
def _read(kind: type[BaseSettings], variables: object) -> BaseSettings:
    """Every heartbeat asks, and pydantic is slow to answer. `variables` is only the cache's key."""
    try:
        return kind()
    except ValidationError as error:
        prefix = kind.model_config.get("env_prefix", "")
        faults = []
        for fault in error.errors():
            field = str(fault["loc"][0])
            name = field if field.isupper() else f"{prefix}{field}".upper()
            faults.append(f"{name} is wrong: {fault['msg'].removeprefix('Value error, ')}.")
        raise ConfigError(" ".join(faults)) from None


def config() -> Config:
    """The settings as the environment has them now."""
    return read(Config)


def postgres() -> Postgres | None:
    """The PostgreSQL server, or None where the embedded SQLite is meant."""
    chosen = any(os.environ.get(f"DB_{field.upper()}") for field in Postgres.model_fields)
    return read(Postgres) if chosen else None


def machine_zone() -> str:
    """The name of this machine's time zone. A misspelt TZ must not quietly move every window."""
    given = os.environ.get("TZ", "").lstrip(":")
    try:
        name = given if given and not given.startswith("/") else tzlocal.get_localzone_name() or "UTC"
        return ZoneInfo(name).key
    except (LookupError, ValueError, OSError) as error:
        raise ConfigError(f"TZ is wrong: set it to a name such as America/Caracas. {error}") from None
