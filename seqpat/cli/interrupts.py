"""End the program promptly on Ctrl-C or SIGTERM, whatever it is doing.

Python acts on a signal only between calls, and at exit waits for its threads. A long call into a
library, or a kernel that is being compiled, would hold up either.
"""

import os
import signal
import socket
import sys
import time
from contextlib import suppress
from threading import Thread

_PATIENCE = 0.5  # seconds for the command to unwind by itself: Ctrl-C acts within one


def _watch(signals: socket.socket, _sender: socket.socket) -> None:
    """The sender is only kept open here."""
    while (number := signals.recv(1)[0]) not in (signal.SIGINT, signal.SIGTERM):
        pass
    time.sleep(_PATIENCE)
    for draft in list(getattr(sys.modules.get("seqpat.io.writer"), "drafts", ())):
        with suppress(OSError):
            draft.unlink()
    os._exit(128 + number)


def end_on_signals() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwinding removes unfinished files
    signals, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())
    Thread(target=_watch, args=(signals, sender), daemon=True).start()
