"""Compiling the kernels on first use. In this process that would stall the window, so another one does it."""

import subprocess
import threading
import time

from linkreview.core.errors import Cancelled
from linkreview.core.progress import Progress

EXPLANATION = "tuning the calculations to this computer, which happens only once and takes under a minute"


class FirstRun:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False
        self._lock = threading.Lock()

    def begin(self) -> None:
        """Start compiling if that has never been done. For a worker thread."""
        from linkreview.core import warmup

        needed = not warmup.is_warm()
        with self._lock:
            if needed and not self._process and not self._stopped:
                self._process = subprocess.Popen(
                    warmup.command(),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )

    @property
    def under_way(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def wait(self, progress: Progress) -> None:
        """If compiling fails there is nothing to mend: each kernel then compiles when it is first called."""
        while self.under_way:
            progress.report(EXPLANATION)
            time.sleep(0.05)
        if self._stopped:
            raise Cancelled

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._process:
                self._process.kill()
                self._process.wait()
