from collections.abc import Iterable

from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.rewriting import Rewriter
from proofboard.engine.nodes.settings import Texts, setting

_PERSONAS = {
    "a busy executive": ("Between meetings. Where is my parcel? One line, please.", "Credit card: can I pay with one?"),
    "a first-time internet user": (
        "Hello, I hope I am typing this in the right box. Where is my parcel, please?",
        "Good morning. I have never bought anything on the computer. Can I pay with a credit card?",
    ),
    "a learner of English": ("Excuse me, my parcel, where it is?", "Is possible I pay with credit card?"),
    "a teenager": ("ok so like where even is my parcel", "wait can i just pay with a credit card lol"),
}


@register
class Persona(Rewriter):
    """Rewrites each prompt as different kinds of people would put it."""

    type_name = "persona"
    title = "Persona"
    parameter = "persona"
    examples = _PERSONAS

    personas: Texts = setting(
        list(_PERSONAS)[:3],
        "Personas",
        "Each makes one variant. Pick some or describe your own.",
        options=[*_PERSONAS, "a lawyer", "a technical expert", "a tired parent"],
        required=True,
    )

    def options(self) -> Iterable[str]:
        return self.personas

    def instruction(self, option: str) -> str:
        return f"Rewrite this message as it would be written by {option}."
