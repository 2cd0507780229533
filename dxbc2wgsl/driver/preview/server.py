"""Serves one folder to the browser of this machine."""

import io
import threading
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO, Final

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.driver.jobs import Job

ADDRESS: Final = "127.0.0.1"


class _Handler(SimpleHTTPRequestHandler):
    server: "Server"
    # Windows may call a script plain text, which a browser refuses as a module.
    extensions_map = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}

    def send_head(self) -> BinaryIO | None:
        # A foreign site could point a name of its own at this address, and then read the shaders.
        if self.headers.get("Host", "").partition(":")[0] not in (ADDRESS, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return None
        if job := self.server.on_demand.get(self.path.removeprefix("/")):
            return self._made_by(job)
        with suppress(ValueError):  # a path with a null byte
            if Path(self.translate_path(self.path)).resolve().is_relative_to(self.directory):
                return super().send_head()
        self.send_error(HTTPStatus.NOT_FOUND)
        return None

    def _made_by(self, job: Job) -> BinaryIO | None:
        with self.server.making:
            content = job.run()
        if isinstance(content, Error):
            self.send_error(HTTPStatus.INTERNAL_SERVER_ERROR, explain=str(content))
            return None
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return io.BytesIO(content)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the page was closed or reloaded
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # the page asks for all its scripts at once

    def __init__(self, folder: str, port: int) -> None:
        super().__init__((ADDRESS, port), partial(_Handler, directory=Path(folder).resolve()))
        self.on_demand: dict[str, Job] = {}  # by path: what makes a file that is not in the folder
        self.making = threading.Lock()  # jobs share the shaders that the linker has kept
        self.url = f"http://{ADDRESS}:{self.server_port}/"
