"""The services that we know by name, and what we know of their models."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

Kind = Literal["openai", "anthropic", "compatible", "local", "app"]


@dataclass(frozen=True)
class Preset:
    title: str
    name: str
    kind: Kind
    url: str
    key_env: str = ""
    """The variable that the service's own tools read. Blank where no key is needed."""
    models: tuple[str, ...] = ()
    max_in_flight: int | None = None
    advice: str = ""


_OPENAI_MODELS = ("gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol", "gpt-6.3-astra", "gpt-5.4-mini")
_ANTHROPIC_MODELS = ("claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6", "claude-fable-5-2")

OPENAI = Preset(
    "OpenAI", "openai", "openai", "https://api.openai.com/v1", "OPENAI_API_KEY", _OPENAI_MODELS,
    advice="Make a key at platform.openai.com, under API keys. A ChatGPT subscription does not include one.",
)  # fmt: skip
ANTHROPIC = Preset(
    "Anthropic", "anthropic", "anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", _ANTHROPIC_MODELS,
    advice="Make a key in Anthropic's developer console, under API keys. A Claude subscription does not include one.",
)  # fmt: skip
GEMINI = Preset(
    "Gemini", "gemini", "compatible", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY",
    advice="Make a key in Google AI Studio.",
)  # fmt: skip
PRESETS = (
    OPENAI,
    ANTHROPIC,
    Preset(
        "Azure", "azure", "compatible", "https://YOUR-RESOURCE.openai.azure.com/openai/v1",
        advice="Put your resource's name in the address. A model's name is the name of your deployment.",
    ),
    GEMINI,
    Preset(
        "Groq", "groq", "compatible", "https://api.groq.com/openai/v1", "GROQ_API_KEY",
        advice="Make a key in Groq's console, under API keys.",
    ),
    Preset(
        "OpenRouter", "openrouter", "compatible", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY",
        advice="Make a key in your OpenRouter settings.",
    ),
    Preset(
        "Hugging Face", "huggingface", "compatible", "https://router.huggingface.co/v1", "HF_TOKEN",
        advice="The key is an access token from your Hugging Face settings. Write model:provider to keep to one host.",
    ),
    # Ollama queues what it cannot serve, and the queue would count as the model's own time.
    Preset(
        "Ollama", "ollama", "compatible", "http://localhost:11434/v1", max_in_flight=2,
        advice="Start Ollama and download a model in it first. It cuts off very long prompts without saying so.",
    ),
    Preset(
        "vLLM", "vllm", "compatible", "http://localhost:8000/v1",
        advice="Ask whoever runs the server for its address, which ends in /v1.",
    ),
)  # fmt: skip

_SHUTDOWNS = {
    OPENAI: {
        r"o1(-mini|-preview)?|o3-mini|o4-mini|gpt-4(-turbo)?|gpt-4\.1-nano|gpt-3\.5-turbo": date(2026, 10, 23),
        r"gpt-5(-mini|-nano)?|o3": date(2026, 12, 11),
        r"gpt-4o(-mini)?|gpt-4\.1(-mini)?": date(2027, 1, 14),
        r"gpt-5\.1|gpt-5\.4-nano": date(2027, 4, 1),
    },
    ANTHROPIC: {r"claude-[23].*": date.min, r"claude-opus-4-5": date(2027, 1, 22)},
}


def origin(url: str) -> tuple[str, str]:
    scheme, _, rest = url.lower().partition("://")
    return scheme, re.split("[/?#]", rest, maxsplit=1)[0]


def preset_at(url: str) -> Preset | None:
    """The service that really lives at this address."""
    return next((preset for preset in PRESETS if origin(preset.url) == origin(url)), None)


def is_retired(url: str, model: str) -> bool:
    """Only the maker's own address counts: another server may use the name for anything."""
    preset = preset_at(url)
    shutdowns = _SHUTDOWNS.get(preset, {}) if preset else {}
    return any(
        day <= date.today() and re.fullmatch(rf"({names})(-\d{{4}}-?\d\d-?\d\d)?", model)
        for names, day in shutdowns.items()
    )
