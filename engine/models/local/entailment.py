"""Runs an entailment model on a batch of claims. Everything here happens off the event loop."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import ctranslate2
import numpy as np

from proofboard.engine.errors import CellError
from proofboard.engine.models.calls import Reply
from proofboard.engine.models.local.agreement import Agreement, Claim
from proofboard.engine.models.local.batching import Job
from proofboard.engine.models.local.passages import Reading, readings, statements
from proofboard.engine.models.local.tokens import Tokens

BATCH_PAIRS = 48
PASS_TOKENS = 1024
"""One pass through the model cannot be interrupted."""

Pair = tuple[str, str]
Odds = dict[Pair, dict[str, float]]


@dataclass(slots=True)
class _Check:
    job: Job
    readings: list[Reading]
    statements: list[str]

    def pairs(self) -> Iterator[Pair]:
        texts = [text for reading in self.readings for text in (reading.premise, reading.control) if text]
        return ((text, statement) for text in texts for statement in self.statements)

    def agreement(self, odds: Odds) -> Agreement:
        """That of the statement with the least support, in the reading that supports it most."""

        def read(reading: Reading, statement: str) -> Agreement:
            own = odds[reading.premise, statement]
            given = odds[reading.control, statement]["entailment"] if reading.control else 0
            return Agreement(own["entailment"] - given, own["contradiction"], *reading.span)

        best = (max(read(reading, statement) for reading in self.readings) for statement in self.statements)
        weakest = min(best)
        return replace(weakest, supports=round(weakest.supports, 2), contradicts=round(weakest.contradicts, 2))


class Classifier:
    def __init__(self, folder: Path) -> None:
        self._tokens = Tokens(folder)
        self._encoder = ctranslate2.Encoder(str(folder))
        with np.load(folder / "head.npz") as head:
            self._weight, self._bias, self._labels = head["weight"], head["bias"], head["labels"].tolist()

    def answer(self, jobs: list[Job]) -> None:
        began = time.perf_counter()
        checks: list[_Check] = []
        pairs: dict[Pair, None] = {}
        for job in jobs:
            claim = Claim.of(job.request)
            try:
                checks.append(_Check(job, readings(claim, self._tokens.count), statements(claim, self._tokens.count)))
            except CellError as error:
                job.settle(error)
                continue
            pairs |= dict.fromkeys(checks[-1].pairs())
            if len(pairs) >= BATCH_PAIRS:
                break
        odds: Odds = {}
        for group in self._passes(list(pairs)):
            if not any(check.job.wanted for check in checks):
                return
            odds |= self._classify(group)
        seconds = time.perf_counter() - began
        for check in checks:
            check.job.settle(Reply(check.agreement(odds).text(), check.job.model, seconds=seconds, price=0.0))

    def _passes(self, pairs: list[Pair]) -> Iterator[dict[Pair, list[str]]]:
        """Pairs of like length go together, so that little is padding."""
        split = self._tokens.split
        tokens = {pair: ["<s>", *split(pair[0]), "</s>", "</s>", *split(pair[1]), "</s>"] for pair in pairs}
        pairs.sort(key=lambda pair: len(tokens[pair]), reverse=True)
        while pairs:
            count = PASS_TOKENS // len(tokens[pairs[0]])
            yield {pair: tokens[pair] for pair in pairs[:count]}
            del pairs[:count]

    def _classify(self, group: dict[Pair, list[str]]) -> Odds:
        pooled = np.array(self._encoder.forward_batch(list(group.values())).pooler_output)
        weights = np.exp(pooled @ self._weight.T + self._bias)
        shares = (weights / weights.sum(axis=1, keepdims=True)).tolist()
        return {pair: dict(zip(self._labels, row, strict=True)) for pair, row in zip(group, shares, strict=True)}
