"""Settings, from the command line, then the environment, then feida.toml."""

import os
import re
import tomllib
from difflib import get_close_matches
from email.utils import parseaddr
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from platformdirs import user_cache_path
from pydantic import (
    Field,
    FilePath,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)
from yarl import URL

from feida.cost_settings import CostSettings
from feida.media_settings import MediaSettings
from feida.model_settings import ModelSettings
from storage.errors import OperatorError

_FILE = "feida.toml"
_PREFIX = "FEIDA_"
_Port: TypeAlias = Annotated[int, Field(ge=0, le=65535)]
_MODEL_URLS = ("anthropic_base_url", "openai_base_url", "backup_base_url")
_SMTP_URL = re.compile(r"smtps?://([^:/?#]+:[^/?#]*@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/?")
_REDIS_URL = re.compile(r"rediss?://([^/?#]*@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/\d*)?")
_CHROMA_URL = re.compile(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/?")
_MYSQL_URL = re.compile(r"mysql://[^:/@]+(:.*)?@([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/[^/?]+")


class Settings(BaseSettings, MediaSettings, ModelSettings, CostSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, extra="forbid")

    data: Path = Path("data")
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    port: _Port = 8083
    tcp_host: str | None = None
    tcp_port: _Port = 9001
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    tcp_tls_cert: FilePath | None = None
    tcp_tls_key: FilePath | None = None
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode] = []
    tcp_proxy_protocol: bool = False
    keyless_networks: Annotated[list[IPvAnyNetwork], NoDecode] = []
    crawl_private_networks: Annotated[list[IPvAnyNetwork], NoDecode] = []
    webhook_private_networks: Annotated[list[IPvAnyNetwork], NoDecode] = []
    public_url: str | None = None
    database_url: SecretStr | None = None
    database_password_file: FilePath | None = None
    redis_url: SecretStr | None = None
    lease_seconds: Annotated[int, Field(ge=2, le=600)] = 10
    drain_seconds: Annotated[float, Field(ge=0, le=3600)] = 20
    api_key: SecretStr | None = None
    guests: bool = True
    support_contact: str = ""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["json", "text"] | None = None

    encoder: Annotated[str, Field(min_length=1)] = (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )
    encoder_cache: Path = user_cache_path("feida") / "encoders"
    chroma_url: str | None = None
    index_copies: Annotated[int, Field(ge=1)] = 2
    spare_index_minutes: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 30
    learn_minutes: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 10
    train_hours: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0

    sign_up: Literal["open", "closed"] = "closed"
    smtp_url: SecretStr | None = None
    smtp_from: str = Field("", validate_default=True)
    code_hook_url: SecretStr | None = None
    code_hook_token: SecretStr | None = None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _read_file())

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @field_validator("database_url")
    @classmethod
    def _is_mysql(cls, value: SecretStr | None) -> SecretStr | None:
        if not value:
            return value
        if not (url := _MYSQL_URL.fullmatch(value.get_secret_value())):
            raise ValueError("write it as mysql://user:password@host:port/name, with no options")
        # SQLAlchemy would take what follows an @ in the password for the host, and print it.
        password = url[1] or ""
        return SecretStr(url[0].replace(password, password.replace("@", "%40"), 1))

    @field_validator("redis_url")
    @classmethod
    def _is_redis(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not _REDIS_URL.fullmatch(value.get_secret_value()):
            raise ValueError("write it as redis://user:password@host:port/0, or with rediss://")
        return value

    @field_validator("chroma_url")
    @classmethod
    def _is_chroma(cls, value: str | None) -> str | None:
        if value and not _CHROMA_URL.fullmatch(value):
            raise ValueError("write it as http://host:port, or with https://")
        return value and value.rstrip("/")

    @field_validator("public_url", "code_hook_url", *_MODEL_URLS)
    @classmethod
    def _is_web_address(cls, value: str | SecretStr | None) -> str | SecretStr | None:
        text = value.get_secret_value() if isinstance(value, SecretStr) else value
        if text and not re.match(r"https?://[^\s/]", text):
            raise ValueError("it must start with http:// or https://")
        return value.rstrip("/") if isinstance(value, str) else value

    @field_validator(
        "public_url", "code_hook_url", "smtp_url", "redis_url", "chroma_url", *_MODEL_URLS
    )
    @classmethod
    def _has_a_real_port(cls, value: str | SecretStr | None) -> str | SecretStr | None:
        try:
            URL(value.get_secret_value() if isinstance(value, SecretStr) else value or "")
        except ValueError:
            raise ValueError("its host or port is not valid") from None
        return value

    @field_validator(*_MODEL_URLS)
    @classmethod
    def _has_no_password(cls, value: str | None) -> str | None:
        # The SDKs always send a key, and the HTTP client refuses to send both.
        if value and "@" in URL(value).raw_authority:
            raise ValueError("it cannot hold a user or password, so give the server an API key")
        return value

    @field_validator(
        "trusted_proxies",
        "keyless_networks",
        "crawl_private_networks",
        "webhook_private_networks",
        mode="before",
    )
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("smtp_url")
    @classmethod
    def _is_smtp(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not _SMTP_URL.fullmatch(value.get_secret_value()):
            raise ValueError("write it as smtp://user:password@host:port, or with smtps://")
        return value

    @field_validator("smtp_from")
    @classmethod
    def _names_a_sender(cls, value: str, info: ValidationInfo) -> str:
        if info.data.get("smtp_url") and not (value.isprintable() and "@" in parseaddr(value)[1]):
            raise ValueError("SMTP needs the sender's e-mail address")
        return value

    @field_validator(
        "api_key", "anthropic_api_key", "openai_api_key", "backup_api_key", "code_hook_token"
    )
    @classmethod
    def _fits_a_header(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not re.fullmatch(r"[!-~]+", value.get_secret_value()):
            raise ValueError("it must be ASCII, with no spaces")
        return value or None


def load_settings(**flags: Any) -> Settings:
    """Flags that are None were not given. Raises OperatorError, which quotes no value."""
    known = list(Settings.model_fields)
    for variable in os.environ:
        name = variable.removeprefix(_PREFIX).lower()
        # Only a near miss is a mistake: other tools set variables with this prefix too.
        if variable.startswith(_PREFIX) and name not in known:
            # Two swapped letters are too much of a short name for the ratio.
            swapped = [other for other in known if sorted(other) == sorted(name)]
            for meant in swapped or get_close_matches(name, known, n=1, cutoff=0.88):
                raise OperatorError(f"{variable} is no setting. Did you mean {_variable(meant)}?")
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if name not in known:
            hint = _hint_for(name, problem["input"])
            raise OperatorError(
                f"{_FILE} has the key {name}, which is no setting.{hint}"
            ) from error
        reason = problem["msg"].removeprefix("Value error, ")
        raise OperatorError(f"Bad setting {name} ({_variable(name)}): {reason}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, OSError) as error:
        raise OperatorError(f"Cannot read {_FILE}: {error}.") from error


def _hint_for(key: str, value: object) -> str:
    if isinstance(value, dict):
        return " The file has no [sections]."
    name = key.removeprefix(_PREFIX).lower()
    near = get_close_matches(name, Settings.model_fields, n=1, cutoff=0.75)
    return f" Did you mean {near[0]}?" if near else ""


def _read_file() -> dict[str, Any]:
    file = Path(_FILE)
    return tomllib.loads(file.read_text("utf-8-sig")) if file.is_file() else {}


def _variable(name: str) -> str:
    return (name if name.startswith(("anthropic_", "openai_")) else _PREFIX + name).upper()
