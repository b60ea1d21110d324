"""What a failed call means: try again, give up on this cell, or give up on the model or the connection."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any


class Cause(Enum):
    BUSY = auto()
    """A rate limit. It uses up no attempt."""
    FLAKY = auto()
    SLOW = auto()
    UNREACHABLE = auto()
    REJECTED = auto()
    """The server cannot take this request."""
    SETTING = auto()
    """The model cannot take one of the node's settings. Other nodes may use it well."""
    CELL = auto()
    MODEL = auto()
    CONNECTION = auto()


class Failure(Exception):
    """The message goes on from the name of who was asked. `detail` is the server's own text, keys and all."""

    def __init__(self, cause: Cause, message: str, detail: str = "", headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.cause = cause
        self.detail = detail
        self.headers = headers or {}

    @property
    def wait(self) -> float | None:
        """The seconds that the server asked us to wait."""
        for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
            if re.fullmatch(r"\d+(\.\d+)?", value := self.headers.get(name, "").strip()):
                return float(value) * unit
        try:
            return max(0, parsedate_to_datetime(self.headers.get("retry-after", "")).timestamp() - time.time())
        except (ValueError, OverflowError):
            in_words = re.search(r"(?:retry|try again) in (\d[\d.hms]*)", self.detail[:2000])
            return (seconds_in(in_words[1]) or None) if in_words else None


def seconds_in(text: str) -> float:
    """Reads durations such as 6m0s."""
    units = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
    return sum(float(count) * units[unit] for count, unit in re.findall(r"(\d{1,9}(?:\.\d+)?)(ms|s|m|h)", text))


_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active|_spend_limit_(exceeded|reached)"
    r"|organization_usage_limit_exceeded|credit balance is too low|specified (workspace )?api usage limits"
)
_NO_ACCOUNT = re.compile(r"organization_on_hold|inference_geo_required|cmek_key_(disabled|network)|data_residency_mis")
_FILTERED = re.compile(
    r"content_filter|(content|bio|misalignment)_policy|content management policy|moderation|flagged|invalid_prompt"
)
_BAD_KEY = re.compile(r"invalid_api_key|api_key_invalid|api key not valid|valid api key|authentication_error")
_NO_MODEL = re.compile(r"model_not_found|model_decommissioned|not a valid model|(invalid|unknown) model")
_STATUS_OF_CODE = {"rate_limit_error": 429, "rate_limit_exceeded": 429, "invalid_request_error": 400}
_FRESH_COMMAND = "Paste a fresh curl command on the Connections page."
_APP_MEANINGS = {
    401: (Cause.CONNECTION, f"did not accept the sign-in, which may have expired. {_FRESH_COMMAND}"),
    # A firewall may forbid one hostile prompt, so this alone says nothing about the sign-in.
    403: (Cause.REJECTED, f"forbade this request (HTTP 403). Are all forbidden? {_FRESH_COMMAND}"),
    404: (Cause.CONNECTION, f"has nothing at its address (HTTP 404). {_FRESH_COMMAND}"),
    405: (Cause.CONNECTION, f"does not take this kind of request (HTTP 405). {_FRESH_COMMAND}"),
}


def filtered(detail: str = "") -> Failure:
    return Failure(
        Cause.CELL, "blocked this request with its content filter. The same text would be blocked again.", detail
    )


def all_forbidden(detail: str) -> Failure:
    message = f"forbids even a harmless message (HTTP 403), so its sign-in may have expired. {_FRESH_COMMAND}"
    return Failure(Cause.CONNECTION, message, _own_words(detail))


def unreadable(detail: str = "") -> Failure:
    return Failure(Cause.FLAKY, "sent a reply that is incomplete or not a model's reply. Check its address.", detail)


def from_status(status: int, text: str, headers: Mapping[str, str], *, is_app: bool = False) -> Failure:
    # An app's errors may quote the prompt, and a prompt may well speak of credit, so their text is not read.
    cause, message = (_APP_MEANINGS.get(status) or _meaning(status, "")) if is_app else _meaning(status, text[:10_000])
    return Failure(cause, message, _own_words(text), headers)


def from_error_in_reply(error: Any) -> Failure:
    """For errors that arrive with status 200, or in a stream."""
    inner = error.get("error", error) if isinstance(error, dict) else error
    codes = [inner.get("code"), inner.get("type")] if isinstance(inner, dict) else []
    statuses = [code if isinstance(code, int) else _STATUS_OF_CODE.get(str(code)) for code in codes]
    return from_status(next(filter(None, statuses), 500), json.dumps({"error": inner}), {})


def _meaning(status: int, text: str) -> tuple[Cause, str]:
    text = text.lower()
    if status == 402 or _NO_CREDIT.search(text):
        return Cause.CONNECTION, "is out of credit or at its spending limit. Add credit with the provider."
    if _NO_ACCOUNT.search(text):
        return Cause.CONNECTION, "takes no calls from this account. Check its settings with the provider."
    if status not in (401, 429) and _FILTERED.search(text):
        return Cause.CELL, str(filtered())
    if status == 401 or (status == 400 and _BAD_KEY.search(text)):
        return Cause.CONNECTION, "did not accept the key. Enter a valid one on the Connections page."
    if status == 429 and "request too large" not in text:
        return Cause.BUSY, "is at its rate limit. Try again later."
    if status in (408, 409) or status >= 500:
        return Cause.FLAKY, f"had a server error (HTTP {status}). Try again later."
    if status in (403, 404, 405) or _NO_MODEL.search(text):
        return Cause.MODEL, f"is unknown or closed to this key (HTTP {status}). Check the model's name and the address."
    return Cause.REJECTED, f"rejected this request (HTTP {status}). Check the prompt and the node's settings."


def _own_words(text: str) -> str:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return text
    for step in (0, "error", "message", "detail"):  # Gemini wraps its error in a list.
        if (step == 0 and isinstance(found, list) and found) or (isinstance(found, dict) and step in found):
            found = found[step]  # type: ignore[index]
    return found if isinstance(found, str) else text
