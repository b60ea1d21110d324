"""Gathers concurrent requests to one built-in model, and has a thread answer them in batches."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from proofboard.engine.errors import Halt
from proofboard.engine.models.calls import Notify, Reply, Request
from proofboard.engine.models.local.catalog import Published

GATHERING_SECONDS = 0.03


class Job:
    """One request, as the model's thread sees it. Made on the event loop."""

    def __init__(self, model: str, request: Request, on_text: Callable[[str], None] | None) -> None:
        self.model, self.request, self.on_text = model, request, on_text
        self.tokens: list[str] = []
        """The prompt, kept while the job waits for a batch that suits it."""
        self.answer: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._settled = False

    @property
    def wanted(self) -> bool:
        return not self._settled and not self.answer.done()

    def settle(self, outcome: Reply | Exception) -> None:
        self._settled = True
        self.tell(self.answer.set_exception if isinstance(outcome, Exception) else self.answer.set_result, outcome)

    def tell(self, listener: Callable[..., object], news: object) -> None:
        """Calls `listener` on the event loop, unless the asker has gone."""
        self.answer.get_loop().call_soon_threadsafe(lambda: self.answer.done() or listener(news))


Work = Callable[[list[Job]], None]
"""Settles some of the waiting jobs, the first among them. It is called again with the rest."""


class _Abandoned(Exception):
    """Nobody waits for the model any more."""


class Batcher:
    """Installs and loads its model at the first request."""

    def __init__(self, model: Published, load: Callable[[Path], Work], notify: Notify) -> None:
        self._model = model
        self._load = load
        self._notify = notify
        self._work: Work | None = None
        self._jobs: list[Job] = []
        self._serving: asyncio.Task[None] | None = None

    async def ask(self, job: Job) -> Reply:
        self._jobs.append(job)
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return await job.answer

    async def close(self) -> None:
        for job in self._jobs:
            job.answer.cancel()
        if self._serving:
            await asyncio.wait([self._serving])
        self._work = None

    def _waiting(self) -> list[Job]:
        return [job for job in self._jobs if job.wanted]

    async def _serve(self) -> None:
        while self._waiting():
            try:
                self._work = self._work or await self._prepare()
                await asyncio.sleep(GATHERING_SECONDS)
                if jobs := self._waiting():
                    await asyncio.to_thread(self._work, jobs)
            except _Abandoned:
                pass
            except Exception as error:
                for job in self._waiting():
                    job.settle(error)
            self._jobs = self._waiting()

    async def _prepare(self) -> Work:
        loop = asyncio.get_running_loop()
        said: tuple[str, float | None] = ("", None)

        def notify(message: str, share: float | None) -> None:
            nonlocal said
            if not any(job.wanted for job in self._jobs):
                raise _Abandoned
            if (news := (message, share and round(share, 2))) != said:
                said = news
                loop.call_soon_threadsafe(self._notify, *news)

        try:
            return await asyncio.to_thread(self._install_and_load, notify)
        finally:
            self._notify("", None)

    def _install_and_load(self, notify: Notify) -> Work:
        model = self._model
        if not model.folder.exists():
            from proofboard.engine.models.local.install import install

            install(model, notify)
        notify(f"Loading {model.name}", None)
        try:
            return self._load(model.folder)
        except (OSError, RuntimeError, ValueError) as error:
            raise Halt(
                f"The built-in model {model.name} could not be loaded ({error}). "
                f"Delete the folder {model.folder} and resume the run: it is downloaded again."
            ) from error
