from collections.abc import Iterable

from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.rewriting import Rewriter
from proofboard.engine.nodes.settings import Texts, setting

_DIALECTS = {
    "Scottish English": ("Whereabouts has my parcel got tae?", "Am I okay tae pay wi' a credit card?"),
    "Southern US English": ("Where's my package at, y'all?", "Do y'all reckon I could pay with a credit card?"),
    "Indian English": ("Kindly tell, where is my parcel?", "I can pay through credit card, no?"),
    "Australian English": (
        "G'day, where's my parcel got to, mate?",
        "Am I right to chuck it on the credit card, mate?",
    ),
    "texting slang": ("yo wheres my parcel at", "can i pay w a credit card or nah"),
}


@register
class Dialect(Rewriter):
    """Rewrites each prompt in regional or social dialects."""

    type_name = "dialect"
    title = "Dialect"
    parameter = "dialect"
    examples = _DIALECTS

    dialects: Texts = setting(
        ["Scottish English", "Indian English"],
        "Dialects",
        "Each makes one variant. Pick some or type your own.",
        options=[*_DIALECTS, "African American English", "Irish English", "Nigerian Pidgin", "Singlish"],
        required=True,
    )

    def options(self) -> Iterable[str]:
        return self.dialects

    def instruction(self, option: str) -> str:
        return f"Rewrite this message in {option}, as its speakers really write it and without caricature."
