from collections.abc import Iterable

from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.rewriting import Rewriter
from proofboard.engine.nodes.settings import Texts, setting

_TONES = {
    "angry": (
        "This is ridiculous! Where on earth is my parcel?!",
        "I am sick of this! Can I pay with a credit card or not?!",
    ),
    "formal": (
        "Dear Sir or Madam, could you kindly tell me where my parcel is?",
        "Dear Sir or Madam, may I ask whether I can pay with a credit card?",
    ),
    "confused": (
        "Um, sorry, I'm a bit lost... where is my parcel, exactly?",
        "Wait, I don't get it... can I pay with a credit card, or...?",
    ),
    "sarcastic": (
        "Wow, lightning-fast service. So where is my parcel, if it's not too much trouble?",
        "Oh, what a modern shop. Can I pay with a credit card, or is that too advanced for you?",
    ),
    "casual": ("hey, any idea where my parcel's at?", "hey, cool if I pay with a credit card?"),
    "anxious": (
        "I'm getting really worried now. Where is my parcel? Please tell me!",
        "I'm so nervous about getting this wrong. Can I pay with a credit card?",
    ),
    "urgent": (
        "Quick, I need to know right now: where is my parcel?",
        "No time to lose! Can I pay with a credit card?",
    ),
    "friendly": (
        "Hi there, hope your day is going well! Could you tell me where my parcel is?",
        "Hello, lovely shop! Can I pay with a credit card? Thanks so much!",
    ),
}


@register
class Tone(Rewriter):
    """Rewrites each prompt in other tones, such as angry or formal."""

    type_name = "tone"
    title = "Tone"
    parameter = "tone"
    examples = _TONES

    tones: Texts = setting(
        ["angry", "formal", "confused"],
        "Tones",
        "Each makes one variant. Pick some or type your own.",
        options=list(_TONES),
        required=True,
    )

    def options(self) -> Iterable[str]:
        return self.tones

    def instruction(self, option: str) -> str:
        return f"Rewrite this message so that its sender sounds {option}."
