"""The crawl's settings that come from the environment. Importing this does not load Django."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from versus.core.config import read


class CrawlConfig(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VERSUS_CRAWL_", env_ignore_empty=True)

    timeout: float = Field(3600, gt=0)
    delay: float = Field(1, ge=0)
    contact: str = Field("", pattern=r"^[ -~]*$")
    log_days: int = Field(30, ge=0)


def crawl_config() -> CrawlConfig:
    return read(CrawlConfig)
