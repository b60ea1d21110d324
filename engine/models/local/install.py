"""Downloads and converts a model once, however many runs ask for it and wherever one is interrupted."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
from filelock import FileLock, Timeout
from huggingface_hub import constants, get_session, hf_hub_url
from huggingface_hub.errors import OfflineModeIsEnabled
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed

from proofboard.engine.errors import Halt
from proofboard.engine.models.calls import Notify
from proofboard.engine.models.local.catalog import Published
from proofboard.engine.models.local.convert import convert


def install(model: Published, notify: Notify) -> None:
    """Makes `model.folder`. `notify` is called often, and may raise to abandon the work."""
    work = model.folder.with_name(f"{model.folder.name}.unfinished")
    try:
        work.parent.mkdir(parents=True, exist_ok=True)
        with _turn(model, notify):
            if not model.folder.exists():
                download(model, work, notify)
                converted = work / "converted"
                converted.mkdir(exist_ok=True)
                convert(work, converted, lambda share: notify(f"Preparing {model.name} (only once)", share))
                converted.rename(model.folder)
            shutil.rmtree(work, ignore_errors=True)
    except OSError as error:
        raise Halt(
            f"The built-in model {model.name} could not be saved in {work.parent} ({error.strerror}). "
            f"It needs {model.weights_bytes * 1.6 / 1e6:,.0f} MB for a moment. "
            "Free some space or set PROOFBOARD_MODELS to another folder, then resume the run."
        ) from error


@contextmanager
def _turn(model: Published, notify: Notify) -> Iterator[None]:
    lock = FileLock(f"{model.folder}.lock", timeout=0.2)
    while True:
        with suppress(Timeout):
            lock.acquire()
            break
        notify(f"Waiting for another run to download {model.name}", None)
    try:
        yield
    finally:
        lock.release()


def download(model: Published, folder: Path, notify: Notify) -> None:
    """Fills `folder` with the publisher's files. Weights that are partly there are continued."""
    folder.mkdir(parents=True, exist_ok=True)
    message = f"Downloading {model.name} ({model.weights_bytes / 1e6:,.0f} MB, only once)"
    weights = folder / "model.safetensors"
    try:
        for small in (folder / "config.json", folder / "tokenizer.json"):
            small.unlink(missing_ok=True)
            _fetch(model, small, lambda _: notify(message, None))
        if not weights.exists() or weights.stat().st_size < model.weights_bytes:
            _fetch(model, weights, lambda size: notify(message, size / model.weights_bytes))
    except (httpx2.HTTPError, OfflineModeIsEnabled) as error:
        cause = f"it answered {error.response.status_code}" if isinstance(error, httpx2.HTTPStatusError) else error
        raise Halt(
            f"The built-in model {model.name} could not be downloaded from {constants.ENDPOINT} ({cause}). "
            "Check your internet connection or proxy, then resume the run: the download goes on where it stopped. "
            f"Or copy the folder {model.folder.name} from a computer that has it into {model.folder.parent}."
        ) from error
    with weights.open("rb") as file:
        intact = hashlib.file_digest(file, "sha256").hexdigest() == model.weights_sha256
    if not intact:
        weights.unlink()
        raise Halt(f"The download of {model.name} was damaged and has been removed. Resume the run to try again.")


@retry(
    retry=retry_if_exception_type(httpx2.TransportError), stop=stop_after_attempt(3), wait=wait_fixed(0.3), reraise=True
)
def _fetch(model: Published, path: Path, on_size: Callable[[int], None]) -> None:
    """Uses the hub's bare session: its own download adds usage headers and starts again after an interruption."""
    url = hf_hub_url(model.repository, path.name, revision=model.revision)
    with path.open("ab") as file:
        on_size(file.tell())
        rest = {"Range": f"bytes={file.tell()}-", "Accept-Encoding": "identity"} if file.tell() else {}
        with get_session().stream("GET", url, headers=rest, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as response:
            response.raise_for_status()
            if response.status_code != httpx2.codes.PARTIAL_CONTENT:
                file.seek(0)
                file.truncate()
            for chunk in response.iter_bytes():
                file.write(chunk)
                on_size(file.tell())
