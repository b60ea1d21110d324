"""Material symbols for nodes. A type that is not listed gets its group's."""

from proofboard.engine.nodes.base import Node

_BY_GROUP = {
    "source": "table",
    "augmentor": "tune",
    "target": "smart_toy",
    "step": "function",
    "evaluator": "fact_check",
}
_BY_TYPE = {
    "generate": "auto_awesome",
    "adversarial": "swords",
    "dialect": "record_voice_over",
    "encode": "code",
    "noise": "grain",
    "persona": "face",
    "rewrite": "edit_note",
    "simulated_user": "forum",
    "swap": "swap_horiz",
    "tone": "theater_comedy",
    "translate": "translate",
    "typos": "spellcheck",
    "wrap": "data_array",
    "http_app": "language",
    "extract": "content_cut",
    "filter": "filter_alt",
    "prompt": "chat",
    "contains": "match_word",
    "equals": "equal",
    "fields": "data_object",
    "judge": "gavel",
    "limits": "straighten",
    "meaning": "psychology",
    "number": "123",
    "pairwise": "balance",
    "pattern": "regular_expression",
    "pool": "how_to_vote",
    "refusal": "front_hand",
}


def icon_of(node_class: type[Node]) -> str:
    return _BY_TYPE.get(node_class.type_name, _BY_GROUP[node_class.group])
