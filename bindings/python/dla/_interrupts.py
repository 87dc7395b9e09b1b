"""Holding Ctrl-C back while the ranks must stay in step."""

import signal
import threading
from types import FrameType
from typing import Any, Self


class Interrupts:
    """In the block, what the handler of SIGINT raises becomes `error`."""

    __slots__ = ("error", "handler")

    def __enter__(self) -> Self:
        self.error: BaseException | None = None
        self.handler: Any = None
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and callable(handler := signal.getsignal(signal.SIGINT)):
            self.handler = handler
            signal.signal(signal.SIGINT, self._hold)
        return self

    def __exit__(self, *exception: Any) -> None:
        if self.handler is not None:
            signal.signal(signal.SIGINT, self.handler)

    def _hold(self, number: int, frame: FrameType | None) -> None:
        try:
            self.handler(number, frame)
        except BaseException as error:
            self.error = error
