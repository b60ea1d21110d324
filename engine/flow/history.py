"""Undo and redo."""

from dataclasses import dataclass, field

from proofboard.engine import limits


@dataclass
class History:
    """The contents that one flow file has had."""

    present: bytes
    past: list[bytes] = field(default_factory=list)
    future: list[bytes] = field(default_factory=list)

    def record(self, content: bytes) -> None:
        if content == self.present:
            return
        self.past.append(self.present)
        self.present, self.future = content, []
        while len(self.past) > limits.UNDO_STEPS or sum(map(len, self.past)) > limits.UNDO_BYTES:
            del self.past[0]

    def step_back(self) -> None:
        self.future.append(self.present)
        self.present = self.past.pop()

    def step_forward(self) -> None:
        self.past.append(self.present)
        self.present = self.future.pop()
