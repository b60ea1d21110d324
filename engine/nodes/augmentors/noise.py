from collections.abc import Iterable

from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.rewriting import Rewriter
from proofboard.engine.nodes.settings import Texts, setting
from proofboard.engine.wording import count

_KINDS = {
    "grammar": ("Where are mine parcel?", "Can I pays with an credit card?"),
    "bad autocorrect": ("Wear is my parsley?", "Can I play with a credit cart?"),
    "spelling": ("Wher is my parsel?", "Can I pay whith a credditt card?"),
    "speech recognition": ("Ware is my par sell?", "Can eye pay with a credit cord?"),
}


@register
class Noise(Rewriter):
    """Has a model add human mistakes, such as bad grammar or autocorrect.

    The model aims at the number of mistakes but may miss it. For an exact number of slips of the finger, use Typos.
    """

    type_name = "noise"
    title = "Noise"
    parameter = "kind"
    examples = _KINDS

    kinds: Texts = setting(
        ["grammar", "bad autocorrect"],
        "Kinds of mistake",
        "Each makes one variant. Pick some or type your own.",
        options=list(_KINDS),
        required=True,
    )
    count: int = setting(2, "Mistakes in each prompt", ge=1, le=20)

    def options(self) -> Iterable[str]:
        return self.kinds

    def summary(self) -> str:
        return f"{self.count} in each prompt · {super().summary()}"

    def instruction(self, option: str) -> str:
        return (
            f"Copy this message with {count(self.count, 'mistake')} of this kind added: {option}. Change nothing else."
        )
