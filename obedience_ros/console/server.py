"""The web server: the page's files, and one WebSocket for each open page. It runs in a thread of its own."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import unquote

from aiohttp import WSCloseCode, WSMsgType, web

from obedience_ros.console.access import AccessControl, Denial
from obedience_ros.console.controller import ConsoleController
from obedience_ros.console.frame import frame
from obedience_ros.console.requests import PageRequest, read_request
from obedience_ros.errors import InputError, SettingError
from obedience_ros.schema import dumps

PERIOD = 0.05
MAX_PAGES = 32
MAX_REQUEST_BYTES = 8192
MAX_UNSEEN = 10
"""Frames on their way to a page. Without a limit, a slow link would show an ever older robot."""

_PROTOCOL = "obedience"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Server:
    """Serves from construction until `close`.

    Args:
        controller: Takes the pages' requests. Only the server's thread touches it.
        access: Who may connect.
        host: The address to listen on.
        port: The port to listen on, or 0 for any free one.
        view: Makes a page's frame, from the controller, the page and the time.
    """

    def __init__(
        self,
        controller: ConsoleController,
        access: AccessControl,
        host: str,
        port: int,
        view: Callable[..., Any] = frame,
    ) -> None:
        self._controller, self._access, self._view = controller, access, view
        self._files = {path.name: path for path in (Path(__file__).parent / "page").iterdir() if path.suffix in _TYPES}
        self._links: set[web.WebSocketResponse] = set()
        self._closing = False
        self._loop = asyncio.new_event_loop()
        try:
            self._runner = self._loop.run_until_complete(self._listen(host, port))
        except (OSError, UnicodeError) as error:
            self._loop.close()
            raise SettingError(f"cannot listen on host {host!r}, port {port}: {error}") from error
        self.port: int = self._runner.addresses[0][1]
        self._thread = Thread(target=self._loop.run_until_complete, args=[self._serve()], daemon=True)
        self._thread.start()

    def close(self) -> None:
        """End any order, and then the links."""
        self._closing = True
        self._thread.join(timeout=2)

    async def _listen(self, host: str, port: int) -> web.AppRunner:
        application = web.Application(middlewares=[self._guard])
        application.add_routes([web.get("/link", self._link), web.get("/{name:[^/]*}", self._file)])
        runner = web.AppRunner(application, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, host, port).start()
        return runner

    async def _serve(self) -> None:
        while not self._closing:
            self._controller.tick(time.monotonic())
            await asyncio.sleep(PERIOD)
        self._controller.close(time.monotonic())
        await asyncio.gather(*(link.close(code=WSCloseCode.GOING_AWAY) for link in self._links))
        await self._runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Callable[..., Awaitable[web.StreamResponse]]) -> Any:
        refusal = self._access.check_site(request.headers.get("Host", ""), request.headers.get("Origin"))
        return _refuse(refusal) if refusal else await handler(request)

    async def _file(self, request: web.Request) -> web.Response:
        if not (path := self._files.get(request.match_info["name"] or "index.html")):
            return _refuse(Denial(HTTPStatus.NOT_FOUND, "there is no such page"))
        response = web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix], headers=_HEADERS)
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if path.suffix == ".html" and (refusal := self._access.check_token(unquote(token))):
            response.set_status(refusal.status)  # The empty page is the refusal's body: it asks for the token.
            response.headers["WWW-Authenticate"] = "Bearer"
        return response

    async def _link(self, request: web.Request) -> web.StreamResponse:
        # The list of protocols is the one header that a page may set. Unlike a cookie, it reaches no other port.
        protocol, _, token = request.headers.get("Sec-WebSocket-Protocol", "").partition(",")
        if refusal := self._access.check_token(unquote(token.strip())):
            return _refuse(refusal)
        if protocol != _PROTOCOL or "Origin" not in request.headers:
            return _refuse(Denial(HTTPStatus.FORBIDDEN, "only the console's own page may use it"))
        if len(self._links) >= MAX_PAGES:
            return _refuse(Denial(HTTPStatus.SERVICE_UNAVAILABLE, f"at most {MAX_PAGES} pages may be open"))
        link = web.WebSocketResponse(protocols=[_PROTOCOL], max_msg_size=MAX_REQUEST_BYTES, heartbeat=10, timeout=1)
        await link.prepare(request)
        page, unseen = object(), deque[float]()
        self._links.add(link)
        self._controller.pages.add(page)
        showing = asyncio.create_task(self._show(link, page, unseen))
        try:
            async for message in link:
                if message.type is not WSMsgType.TEXT or self._closing:
                    break
                self._receive(page, read_request(message.data), unseen)
                await asyncio.sleep(0)  # A page that floods must not keep another's stop waiting.
        except InputError as error:
            self._controller.leave(page, time.monotonic())
            await link.close(code=WSCloseCode.UNSUPPORTED_DATA, message=str(error).encode("ascii", "replace")[:120])
        finally:
            self._controller.leave(page, time.monotonic())
            self._links.discard(link)
            showing.cancel()
        return link

    def _receive(self, page: object, request: PageRequest, unseen: deque[float]) -> None:
        while unseen and unseen[0] <= request.seen:
            unseen.popleft()
        self._controller.handle(page, request, time.monotonic())

    async def _show(self, link: web.WebSocketResponse, page: object, unseen: deque[float]) -> None:
        """Send the parts of the frame that have changed."""
        shown: dict[str, Any] = {}
        with suppress(ConnectionError):
            while not link.closed:
                if len(unseen) < MAX_UNSEEN:
                    unseen.append(now := time.monotonic())
                    latest = self._view(self._controller, page, now)
                    changes = {name: part for name, part in latest.items() if shown.get(name, ...) != part}
                    await link.send_str(dumps({"time": now, **changes}, compact=True))
                    shown = latest
                await asyncio.sleep(PERIOD)


def _refuse(refusal: Denial) -> web.Response:
    return web.Response(status=refusal.status, text=refusal.reason + "\n", headers=_HEADERS)
