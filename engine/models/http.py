"""HTTP to one server: a reply has a size limit, and nothing is sent on to another server."""

import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from proofboard.engine import limits
from proofboard.engine.models.failures import Cause, Failure

_REDIRECTS = 5
_CONNECT_SECONDS = 15
_OPEN_FILES = 4096


class Server:
    def __init__(self, url: str) -> None:
        _allow_many_sockets()
        self._url = URL(url)
        tls: Any = True
        if self._url.scheme == "https":
            from httpx2 import create_ssl_context

            tls = create_ssl_context()  # Trusts what the SDKs trust, a company's own certificates included.
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=tls),
            cookie_jar=aiohttp.DummyCookieJar(),  # A session cookie would carry one case's chat into the next.
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            proxy=_proxy_for(self._url),
        )

    async def open(
        self, method: str, url: URL, headers: Mapping[str, str], body: bytes | None
    ) -> aiohttp.ClientResponse:
        for _ in range(_REDIRECTS):
            try:
                response = await self._session.request(method, url, headers=headers, data=body, allow_redirects=False)
            except aiohttp.ClientConnectorCertificateError as error:
                message = (
                    "has a certificate that this computer does not trust. "
                    "Install your company's certificate, or set SSL_CERT_FILE to its file."
                )
                raise Failure(Cause.CONNECTION, message, str(error.certificate_error)) from None
            except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL) as error:
                message = (
                    f"cannot be reached at {self._url.origin()}. Check the address and that the server is running."
                )
                raise Failure(Cause.UNREACHABLE, message, str(error)) from None
            except (aiohttp.ClientError, OSError) as error:
                raise _dropped(error) from None
            if not 300 <= response.status < 400:
                return response
            response.close()
            location = response.headers.get("location", "")
            try:
                url = url.join(URL(location))
            except ValueError:
                break
            if not url.absolute or url.origin() != self._url.origin():
                break
        message = (
            "redirects to another address, and a key is never sent on. Enter the right one on the Connections page."
        )
        raise Failure(Cause.CONNECTION, message, location.partition("?")[0])

    async def close(self) -> None:
        await self._session.close()


async def chunks(response: aiohttp.ClientResponse, limit: int = limits.REPLY_BYTES) -> AsyncIterator[bytes]:
    size = 0
    try:
        while chunk := await response.content.readany():
            if (size := size + len(chunk)) > limit:
                message = f"sent a reply of more than {limit // limits.MB} MB. Set a token cap, or check the address."
                raise Failure(Cause.CELL, message)
            yield chunk
    except (aiohttp.ClientError, OSError) as error:
        raise _dropped(error) from None
    finally:
        response.release()  # Closes the socket unless the whole reply was read.


async def read(response: aiohttp.ClientResponse) -> bytes:
    return b"".join([chunk async for chunk in chunks(response)])


def _proxy_for(url: URL) -> str | None:
    host, proxy = url.host or "", getproxies().get(url.scheme)
    if not proxy or host in ("localhost", "127.0.0.1", "::1") or proxy_bypass(host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _allow_many_sockets() -> None:
    """macOS allows a program 256 open files unless it asks for more, and two busy connections would use them up."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < _OPEN_FILES:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (min(_OPEN_FILES, most) if most > 0 else _OPEN_FILES, most))


def _dropped(error: Exception) -> Failure:
    return Failure(
        Cause.FLAKY, "dropped the connection before its reply was whole. Try again later.", type(error).__name__
    )
