"""Answers that were paid for once. A cache that is damaged, full or busy costs calls, never a run."""

import asyncio
import shutil
import sqlite3
import zlib
from contextlib import suppress
from typing import Any

import diskcache
import orjson

from proofboard.engine.models.calls import Reply
from proofboard.engine.stored import size_of
from proofboard.engine.workspace import Workspace

_TROUBLE = (sqlite3.Error, OSError, ValueError, TypeError, diskcache.Timeout)


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """diskcache would unpickle, or open any file that a row names."""

    def get(self, key: Any, raw: bool) -> Any:
        return key

    def store(self, value: bytes, read: bool, key: Any = None) -> tuple[int, int, None, bytes]:
        return 0, diskcache.core.MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        return value

    def remove(self, file_path: str) -> None:
        pass


class ReplyCache:
    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.cache
        self._store: diskcache.Cache | None = None
        self._may_start_anew = True
        self._open()

    def get(self, key: str, model: str) -> Reply | None:
        try:
            stored = self._store.get(key) if self._store is not None else None
            if stored is None or stored[:4] != _checksum(key, stored[4:]):
                return None
            text, *rest = orjson.loads(stored[4:])
            return Reply(text, model, *rest, reused=True)  # type: ignore[misc]
        except _TROUBLE as error:
            self._recover(error)
            return None

    async def put(self, key: str, reply: Reply) -> None:
        """Written before the reply is used, so that a killed run pays again only for calls in flight."""
        content = orjson.dumps(
            (reply.text, reply.thinking, reply.seconds, reply.tokens_in, reply.tokens_out, reply.price, reply.cut_off)
        )
        for _ in range(100):
            try:
                if self._store is not None:
                    self._store.set(key, _checksum(key, content) + content)
                return
            except diskcache.Timeout:  # Another run is writing.
                await asyncio.sleep(0.02)
            except _TROUBLE as error:
                if not self._recover(error):
                    return

    def clear(self) -> None:
        try:
            if self._store is not None:
                self._store.clear(retry=True)
                self._store._sql("PRAGMA wal_checkpoint(TRUNCATE)")  # Gives the space back.
        except _TROUBLE as error:
            self._recover(error)

    def close(self) -> None:
        if self._store is not None:
            with suppress(sqlite3.Error):
                self._store.close()
            self._store = None

    def _open(self) -> None:
        try:
            self._store = diskcache.Cache(
                self._folder, timeout=0.02, disk=_BytesOnly, eviction_policy="none", cull_limit=0, sqlite_mmap_size=0,
                sqlite_cache_size=512,
            )  # fmt: skip
        except _TROUBLE as error:
            self._recover(error)

    def _recover(self, error: Exception) -> bool:
        """Starts a damaged cache anew, once. A full disk or a lock is no damage."""
        is_damage = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
        if not (is_damage and self._may_start_anew):
            return False
        self._may_start_anew = False
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        with suppress(OSError):
            self._folder.mkdir(mode=0o700)
        self._open()
        return True


def cache_size(workspace: Workspace) -> int:
    """Bytes on disk."""
    return size_of(workspace.cache)


def clear_cache(workspace: Workspace) -> None:
    """Safe while a run is going on."""
    cache = ReplyCache(workspace)
    cache.clear()
    cache.close()


def _checksum(key: str, content: bytes) -> bytes:
    """SQLite does not notice a changed byte inside a value."""
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(4)
