"""The session behind a notebook's cell. Questions travel through the kernel, and no port opens."""

from threading import Thread
from typing import Any

from anywidget import AnyWidget
from traitlets import Unicode

from seqpat.plot.web.markup import script
from seqpat.viewer.session import Session


class Widget(AnyWidget):  # type: ignore[misc]
    _esm = script("widget")
    address = Unicode().tag(sync=True)
    """The view that it opens on."""

    def __init__(self, session: Session, address: str) -> None:
        super().__init__(address=address)
        self._session = session
        self.on_msg(self._asked)

    def _asked(self, _: object, question: dict[str, Any], __: object) -> None:
        """In a thread, so that the kernel can take the question that replaces this one."""
        Thread(target=self._answer, args=(question,), daemon=True).start()

    def _answer(self, question: dict[str, Any]) -> None:
        self.send({"id": question.get("id")}, [self._session.answer(question)])
