"""The app, with any attempt to reach or look up another machine refused and written to its log."""

import sys

from proofboard.engine.workspace import Workspace
from proofboard.ui.cli import main

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def watch(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if (host.decode() if isinstance(host, bytes) else host) not in LOOPBACK:
        (Workspace().folder("logs") / "app.log").write_text(f"The server tried to reach {host}.", encoding="utf-8")
        raise OSError("Tests reach no other machine.")


if __name__ == "__main__":
    sys.addaudithook(watch)
    main()
