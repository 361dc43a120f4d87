import asyncio
import json
import re
import signal

import pytest
from console_bench import RELEASED, SUMMARY
from geometry_msgs.msg import Twist
from std_msgs.msg import String

from obedience_ros.ros.qos import LATCHED

aiohttp = pytest.importorskip("aiohttp")


def test_it_shows_the_surroundings_survives_nonsense_and_ends_with_a_zero(start, probe):
    console = start("console", port=0, link_timeout=5)
    orders = probe.listen(Twist, "cmd_vel_teleop", read=lambda twist: twist.linear.x)
    probe.stream("off_switch/status", String(data=RELEASED.to_json()), qos=LATCHED)
    probe.stream("assistant/summary", String(data=json.dumps(SUMMARY)), qos=LATCHED)
    seen = {"points": [0.5, 2.0], "people": [], "drops": [], "distrusted": {}}
    probe.stream("assistant/surroundings", String(data=json.dumps(seen)))
    probe.publish("actions", String(data="[" * 10_000))
    url = probe.wait(lambda: re.search(r"open (http://127.0.0.1:\d+)", console.output))[1]
    probe.wait(lambda: "cannot use a message from actions" in console.output)
    assert probe.node.count_subscribers("proposals") == 0

    async def drive():
        picture = {}
        async with aiohttp.ClientSession() as client:
            link = await client.ws_connect(f"{url}/link", protocols=["obedience"], origin=url)
            while not (orders and picture["scan"]):
                picture.update(await link.receive_json())
                for ahead in (0, 0.5):
                    await link.send_json({"do": "order", "seen": picture["time"], "ahead": ahead})
            probe.wait(lambda: orders[-1] == 1.0)
            assert picture["scan"] == [50, 200]
            assert console.stop(signal.SIGTERM) == 0

    asyncio.run(asyncio.wait_for(drive(), 60))
    probe.wait(lambda: orders[-1] == 0)
    assert "Traceback" not in console.output
