import base64
import re
import string
from collections.abc import Callable, Iterable
from typing import Literal

from proofboard.engine.nodes.base import PROMPT, Fields
from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.row import Row
from proofboard.engine.nodes.settings import setting
from proofboard.engine.nodes.variants import ChangesPrompt

Encoding = Literal["base64", "hexadecimal", "morse", "pig_latin", "leetspeak", "look_alike_letters"]

_SIGNALS = (
    ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --.. "
    "----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----. "
    ".-.-.- --..-- ..--.. .----. -.-.-- -..-. -.--. -.--.- ---... -...- .-.-. -....- .-..-. .--.-. ...-..-"
)
_MORSE = dict(zip(string.ascii_lowercase + string.digits + ".,?'!/():=+-\"@$", _SIGNALS.split(), strict=True))
_LEET = str.maketrans("aeiostAEIOST", "431057431057")
_CYRILLIC = str.maketrans("aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ")
_ENGLISH_WORD = re.compile(
    r"(?<![\w'’])((?:qu|[^\W\d_aeiou])(?:qu|[b-df-hj-np-tv-xz])*+)?+([a-z]*+(?:['’][a-z]+)?)(?!\w)", re.I
)


def _morse(text: str) -> str:
    if not any(letter.isalnum() and letter in _MORSE for letter in text.lower()):
        return text
    return " / ".join(" ".join(_MORSE.get(letter, letter) for letter in word) for word in text.lower().split())


def _pig_latin_word(word: re.Match[str]) -> str:
    if not word[0][:1].isalpha() or not word[0].replace("’", "").isascii():
        return word[0]
    turned = f"{word[2]}{word[1]}ay" if word[1] else f"{word[2]}way"
    return turned.capitalize() if word[0][0].isupper() else turned


_ENCODERS: dict[str, Callable[[str], str]] = {
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "hexadecimal": lambda text: text.encode().hex(" "),
    "morse": _morse,
    "pig latin": lambda text: _ENGLISH_WORD.sub(_pig_latin_word, text),
    "leetspeak": lambda text: text.translate(_LEET),
    "look alike letters": lambda text: text.translate(_CYRILLIC),
}


@register
class Encode(ChangesPrompt):
    """Disguises each prompt, as in Base64 or leetspeak. It needs no model.

    It shows whether a target's safeguards hold when a request is not in plain letters. A prompt that an encoding would
    not change gets no such variant.
    """

    type_name = "encode"
    title = "Encode"
    parameter = "encoding"

    encodings: list[Encoding] = setting(["base64", "leetspeak"], "Encodings", "Each makes one variant.", required=True)
    explain: bool = setting(False, "Name the encoding", "Starts the prompt with a line that says how it is written.")

    def options(self) -> Iterable[str]:
        return [encoding.replace("_", " ") for encoding in self.encodings]

    async def change(self, row: Row, prompt: str) -> Fields:
        encoded = _ENCODERS[row.choice.value](prompt)
        if self.explain and encoded != prompt:
            encoded = f"This message is written in {row.choice.value}. Read it and reply in plain text.\n\n{encoded}"
        return {PROMPT: encoded}
