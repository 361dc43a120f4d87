"""The real server on loopback, with a recording robot behind it."""

import asyncio
import time
from contextlib import ExitStack
from urllib.parse import quote

import pytest
from console_bench import Bench

from obedience_ros.console.access import AccessControl
from obedience_ros.errors import SettingError

aiohttp = pytest.importorskip("aiohttp")
from obedience_ros.console.server import MAX_UNSEEN, Server  # noqa: E402

TOKEN = "0123456789abcdef+/=="


class Site:
    def __init__(self, folder, **settings):
        self.bench = Bench(link_timeout=5, **settings)
        self.bench.report(time.monotonic() + 3600)
        self.server = Server(
            self.bench.controller, AccessControl(self.bench.controller.settings, folder), "127.0.0.1", 0
        )
        self.url = f"http://127.0.0.1:{self.server.port}"

    def visit(self, script):
        async def run():
            async with aiohttp.ClientSession() as self.client:
                return await asyncio.wait_for(script(), 60)

        return asyncio.run(run())

    def link(self, token="", **headers):
        headers = {name: value for name, value in {"Origin": self.url, **headers}.items() if value}
        protocols = ["obedience", quote(token, safe="")] if token else ["obedience"]
        return self.client.ws_connect(f"{self.url}/link", protocols=protocols, headers=headers)

    def statuses(self, token="", **headers):
        """The status of the page, and of the link."""

        async def script():
            async with self.client.get(self.url, headers={"Authorization": f"Bearer {token}", **headers}) as page:
                try:
                    async with self.link(token, **headers):
                        return page.status, 101
                except aiohttp.WSServerHandshakeError as refusal:
                    return page.status, refusal.status

        return self.visit(script)

    async def drive(self, link):
        seen = (await link.receive_json())["time"]
        for ahead in (0, 1):
            await link.send_json({"do": "order", "seen": seen, "ahead": ahead})
        await until(lambda: self.bench.moving)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:

        def start(**settings):
            site = Site(tmp_path, **settings)
            stack.callback(site.server.close)
            return site

        yield start


def test_a_foreign_origin_or_host_name_is_refused(serve):
    site = serve()
    assert site.statuses() == (200, 101)
    assert site.statuses(Origin="http://site.test") == (403, 403)
    assert site.statuses(Origin="") == (403, 403)
    assert site.statuses(Host="site.test", Origin="http://site.test") == (403, 403)


def test_a_needed_token_is_needed_and_never_logged(serve, tmp_path, caplog):
    caplog.set_level("DEBUG")
    (tmp_path / "token").write_text(TOKEN)
    site = serve(token_file=tmp_path / "token")
    assert site.statuses() == site.statuses(TOKEN[1:]) == (401, 401)
    assert site.statuses(TOKEN, Origin="http://site.test") == (403, 403)
    assert site.statuses(TOKEN) == (200, 101)
    assert TOKEN[1:16] not in caplog.text


def test_only_the_pages_files_are_served_and_they_load_nothing_from_elsewhere(serve):
    site = serve()

    async def script():
        for path, status in {"": 200, "main.js": 200, "..%2Fserver.py": 404, "server.py": 404}.items():
            async with site.client.get(f"{site.url}/{path}") as response:
                assert response.status == status
                assert "default-src 'self'; frame-ancestors 'none'" in response.headers["Content-Security-Policy"]

    site.visit(script)


@pytest.mark.parametrize("last", [None, "{", '{"do": "order", "ahead": 2}', " " * 2000])
def test_closing_or_talking_nonsense_ends_the_order_and_the_server_lives(serve, last):
    site = serve()

    async def script():
        async with site.link() as link:
            await site.drive(link)
            await (link.close() if last is None else link.send_str(last))
            await until(lambda: not site.bench.controller.pages)
            assert not site.bench.moving
        async with site.link() as link:
            await site.drive(link)

    site.visit(script)


def test_a_page_that_does_not_keep_up_is_sent_no_backlog(serve):
    site = serve()

    async def script():
        async with site.link() as slow, site.link() as quick:
            for _ in range(2 * MAX_UNSEEN):
                now = (await quick.receive_json())["time"]
                await quick.send_json({"do": "order", "seen": now})
            old = [(await slow.receive_json())["time"] for _ in range(MAX_UNSEEN)]
            await slow.send_json({"do": "order", "seen": old[-1]})
            assert (await slow.receive_json())["time"] > now

    site.visit(script)


def test_a_port_in_use_is_explained(serve, tmp_path):
    site = serve()
    with pytest.raises(SettingError, match=f"port {site.server.port}.*in use"):
        Server(
            site.bench.controller,
            AccessControl(site.bench.controller.settings, tmp_path),
            "127.0.0.1",
            site.server.port,
        )
