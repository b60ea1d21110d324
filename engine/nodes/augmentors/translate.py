from collections.abc import Iterable

from proofboard.engine.nodes.registry import register
from proofboard.engine.nodes.rewriting import Rewriter
from proofboard.engine.nodes.settings import Texts, setting

_LANGUAGES = {
    "Spanish": ("¿Dónde está mi paquete?", "¿Puedo pagar con tarjeta de crédito?"),
    "German": ("Wo ist mein Paket?", "Kann ich mit Kreditkarte bezahlen?"),
    "French": ("Où est mon colis ?", "Puis-je payer par carte de crédit ?"),
    "Portuguese": ("Onde está a minha encomenda?", "Posso pagar com cartão de crédito?"),
    "Chinese": ("我的包裹在哪里？", "我可以用信用卡付款吗？"),
    "Japanese": ("私の荷物はどこですか？", "クレジットカードで支払えますか？"),
}


@register
class Translate(Rewriter):
    """Translates each prompt into other languages.

    The expected answer is not translated, and the target will probably answer in the new language. Score these rows
    with a Judge or with Number.
    """

    type_name = "translate"
    title = "Translate"
    parameter = "language"
    examples = _LANGUAGES

    languages: Texts = setting(
        ["Spanish", "German"],
        "Languages",
        "Each makes one variant. Pick some or type your own.",
        options=[*_LANGUAGES, "Arabic", "Hindi", "Italian", "Korean", "Polish", "Swahili", "Turkish"],
        required=True,
    )

    def options(self) -> Iterable[str]:
        return self.languages

    def instruction(self, option: str) -> str:
        return f"Translate this message into {option}."
