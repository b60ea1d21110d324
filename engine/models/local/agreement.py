"""Asking an entailment model whether an answer agrees with a statement, as a request that can be cached."""

import json
from dataclasses import asdict, dataclass

from proofboard.engine.models.calls import Reply, Request


@dataclass(frozen=True, slots=True)
class Claim:
    question: str
    answer: str
    expected: str

    def request(self, model: str) -> Request:
        return Request(f"local/{model}", [{"role": "user", "content": json.dumps(asdict(self), ensure_ascii=False)}])

    @classmethod
    def of(cls, request: Request) -> "Claim":
        return cls(**json.loads(request.messages[0]["content"]))


@dataclass(frozen=True, slots=True, order=True)
class Agreement:
    """How probable it is that the deciding passage, `answer[start:end]`, supports or contradicts the statement."""

    supports: float
    contradicts: float
    start: int
    end: int

    def text(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def of(cls, reply: Reply) -> "Agreement":
        return cls(**json.loads(reply.text))
