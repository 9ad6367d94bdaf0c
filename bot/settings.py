"""Settings, read from environment variables that start with DESKHAND_."""

from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.errors import BadSetting
from bot.models.specs import cache_for

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Boldness = Literal["careful", "balanced", "forthcoming"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DESKHAND_", env_ignore_empty=True, frozen=True)

    data: Folder = Field(default_factory=lambda: user_data_path("deskhand", appauthor=False))
    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    public_url: str | None = Field(None, pattern=r"^https?://[^/\s?#@]+/?$")
    admin_token: SecretStr | None = Field(None, min_length=16)
    checkpoints: Folder | None = None
    models: Folder = Field(default_factory=lambda: user_cache_path("deskhand", appauthor=False) / "models")
    boldness: Boldness = "balanced"
    allow_private_addresses: bool = False
    action_url: str | None = Field(None, pattern=r"^https?://\S+$")
    action_token: SecretStr | None = None
    rasa_token: SecretStr | None = Field(None, min_length=16)
    freestyle_url: str | None = Field(None, pattern=r"^https?://\S+$")
    freestyle_model: str = "default"
    freestyle_key: SecretStr | None = None
    freestyle_seconds: float = Field(4, gt=0, le=8)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(None, ge=1, le=65535)

    @field_validator("models")
    @classmethod
    def _apart_by_checkpoints(cls, models: Path, info: ValidationInfo) -> Path:
        return cache_for(models, info.data.get("checkpoints"))


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        problems = (f"DESKHAND_{str(each['loc'][0]).upper()}: {_explained(each)}" for each in error.errors())
        raise BadSetting("\n".join(problems)) from None


def _explained(problem: Any) -> str:
    if problem["loc"] == ("public_url",):
        return "Give a scheme and a host without a path, as in https://help.example.com."
    return f"{problem['msg']}."
