"""The settings that come from the environment. Importing this does not load Django."""

import os
from pathlib import Path
from typing import Annotated, Self, TypeVar

from pydantic import Field, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

DEFAULT_SCHEDULE = Path("config/schedule.json")
_CHECKOUT = Path(__file__).resolve().parents[2]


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
    """`VERSUS_*`, and the two variables that go by another name."""

    model_config = SettingsConfigDict(env_prefix="VERSUS_", env_ignore_empty=True)

    home: Path = Path("~/.versus")
    schedule: Path = DEFAULT_SCHEDULE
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
    ping_url: str | None = Field(None, repr=False)
    metrics_token: str | None = Field(None, repr=False)

    admin_password: str | None = Field(None, repr=False)
    secret_key: str | None = Field(None, min_length=32, repr=False)
    allowed_hosts: Annotated[list[str], NoDecode] = []
    https: bool = False
    debug: bool = False

    @field_validator("alert_urls", mode="before")
    @classmethod
    def _split_urls(cls, value: object) -> object:
        # Spaces only: an Apprise URL may hold commas.
        return [url.rstrip(",") for url in value.split()] if isinstance(value, str) else value

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split_hosts(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("redis_url")
    @classmethod
    def _check_redis(cls, value: str | None) -> str | None:
        if value and not value.startswith(("redis://", "rediss://")):
            raise ValueError("it must start with redis:// or rediss://")
        return value

    @model_validator(mode="after")
    def _settle_paths(self) -> Self:
        self.home = self.home.expanduser().absolute()
        if self.scraper_dir:
            self.scraper_dir = self.scraper_dir.expanduser().absolute()
        folders = [self.home, Path.cwd()]
        if "schedule" not in self.model_fields_set:
            folders.append(_CHECKOUT)
        places = [folder / self.schedule.expanduser() for folder in folders]
        self.schedule = next((place for place in places if place.exists()), places[0])
        return self

    def paths_for_child(self) -> dict[str, str]:
        """The paths as absolute ones, for a process that runs in another folder."""
        paths = {"VERSUS_HOME": str(self.home), "VERSUS_SCHEDULE": str(self.schedule)}
        return paths | ({"SCRAPER_DIR": str(self.scraper_dir)} if self.scraper_dir else {})


S = TypeVar("S", bound=BaseSettings)


def read(kind: type[S]) -> S:
    """Read a group of settings, naming the variable (never its value) when one is wrong."""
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
