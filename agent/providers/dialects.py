"""Where OpenAI-compatible servers differ, as far as their address and the model's name tell."""

import re
from dataclasses import dataclass, field

from yarl import URL

from agent.providers.settings import ModelRole

_OLLAMA_PORT = 11434
_OPENAI_REASONERS = re.compile(r"(^|/)(gpt-[5-9]|o\d)", re.IGNORECASE)
# Their chat templates open the <think> tag, and no setting stops the thinking.
_BEGIN_IN_REASONING = re.compile(r"\br1\b|qwq|thinking", re.IGNORECASE)
_OTHER_REASONERS = re.compile(
    r"reason|gpt-oss|deepseek|qwen3|glm|minimax|kimi|gemini", re.IGNORECASE
)
_HAS_TEMPLATE_SWITCH = re.compile(r"qwen3|glm", re.IGNORECASE)
_DEFAULT_MODELS = {
    "api.openai.com": "gpt-5.4-mini",
    "api.deepseek.com": "deepseek-v4-flash",
    "dashscope.aliyuncs.com": "qwen-plus",
    "dashscope-intl.aliyuncs.com": "qwen-plus",
    "dashscope-us.aliyuncs.com": "qwen-plus",
}


@dataclass(frozen=True)
class Dialect:
    may_think: bool
    fields: dict[str, object] = field(default_factory=dict)
    """What turns thinking on or off."""
    limit_field: str = "max_tokens"
    may_begin_in_reasoning: bool = False


def default_model(base_url: str) -> str:
    """Empty if the server has to be asked."""
    return _DEFAULT_MODELS.get(URL(base_url).host or "", "")


def dialect_of(base_url: str, role: ModelRole) -> Dialect:
    url, wanted = URL(base_url), role.thinking == "adaptive"
    host = url.host or ""
    always = bool(_BEGIN_IN_REASONING.search(role.model))
    if host.endswith((".openai.com", ".openai.azure.com")) or _OPENAI_REASONERS.search(role.model):
        # These reject `max_tokens`, and no one effort means "off" to them all.
        return Dialect(True, limit_field="max_completion_tokens")
    if host == "api.deepseek.com":
        return Dialect(wanted, {"thinking": {"type": "enabled" if wanted else "disabled"}})
    if host.endswith(".aliyuncs.com"):
        return Dialect(wanted or always, {} if always else {"enable_thinking": wanted})
    fields: dict[str, object] = {}
    if url.port == _OLLAMA_PORT and not (wanted or always):
        fields["reasoning_effort"] = "none"
    elif _HAS_TEMPLATE_SWITCH.search(role.model):
        fields["chat_template_kwargs"] = {"enable_thinking": wanted}
    # A server may ignore those fields, so a model that can think still gets the room.
    may_think = wanted or always or bool(_OTHER_REASONERS.search(role.model))
    return Dialect(may_think, fields, may_begin_in_reasoning=wanted or always)
