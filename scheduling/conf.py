"""The scheduler's own settings."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from versus.core.config import read


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VERSUS_", env_ignore_empty=True)

    snapshot_days: int = Field(30, ge=1, le=36_500)
    job_log_days: int = Field(30, ge=1, le=36_500)
    #: Generous, because the first reading on a machine also downloads the model.
    read_seconds: float = Field(3600, ge=1)


def settings() -> Settings:
    return read(Settings)
