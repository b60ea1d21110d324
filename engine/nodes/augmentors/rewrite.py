from collections.abc import Iterable

from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.rewriting import Rewriter
from proofboard.engine.nodes.settings import Texts, setting

_INSTRUCTIONS = {
    "Say it in other words.": ("What has become of my package?", "Do you accept credit cards?"),
    "Make it as short as possible.": ("My parcel?", "Credit card okay?"),
    "Make it long and rambling.": (
        "So I was at home all day, and the dog kept barking, and each time I thought, that's it. Where is my parcel?",
        "I have been going through my wallet, which is a mess, and it got me thinking. Can I pay with a credit card?",
    ),
}


@register
class Rewrite(Rewriter):
    """Rewrites each prompt by an instruction of your own."""

    type_name = "rewrite"
    title = "Rewrite"
    parameter = "instruction"
    examples = _INSTRUCTIONS

    instructions: Texts = setting(
        list(_INSTRUCTIONS)[:1],
        "Instruction",
        "Each makes one variant. It may use columns, as in “Mention {{product}}.”",
        widget="template",
        options=list(_INSTRUCTIONS),
        required=True,
    )

    def options(self) -> Iterable[str]:
        return self.instructions

    def instruction(self, option: str) -> str:
        return f"Rewrite this message. {option}"
