"""The money that a run has spent, and the most that it may."""

import asyncio

from proofboard.engine.errors import Halt


class Budget:
    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.spent = 0.0
        self._reserved = 0.0
        self._holders = 0
        self._halted: str | None = None
        self._settled = asyncio.Event()

    async def reserve(self, amount: float) -> None:
        """Sets money aside for a call. Where only reservations stand in the way, waits to see what they cost."""
        while self.limit is not None and self.spent + self._reserved >= self.limit:
            if self.spent >= self.limit:
                raise Halt(f"The budget of ${self.limit:g} is used up. Resume with a higher budget to go on.")
            if self._halted is not None:
                raise Halt(self._halted)
            self._settled.clear()
            await self._settled.wait()
        self._reserved += amount
        self._holders += 1

    def halt(self, reason: str) -> None:
        self._halted = reason
        self._settled.set()

    def release(self, amount: float) -> None:
        self._holders -= 1
        self._reserved = self._reserved - amount if self._holders else 0.0  # No rounding error is left to wait for.
        self._settled.set()
