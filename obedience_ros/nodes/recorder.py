"""The `recorder` node. It hears our nodes best effort, so it can hold up neither an order nor a stop."""

import json
import os
from functools import partial
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from obedience_ros.errors import InputError, StorageError
from obedience_ros.records.archive import Archive
from obedience_ros.records.bag import TRANSFORMS, message_types
from obedience_ros.records.decisions import HeardDecision
from obedience_ros.records.folder import RecordFolder
from obedience_ros.records.incident import REBUILT, TEXT, TWIST, RawMessage, thinned, twists_of
from obedience_ros.records.recording import RecorderSettings, Recording
from obedience_ros.ros.allocator import keep_freed_memory
from obedience_ros.ros.clock import onward_clock, ros_time
from obedience_ros.ros.diagnostics import ERROR, WARN, Diagnostics, Health, worst
from obedience_ros.ros.listening import QUEUE, Listener, hear_static_transforms
from obedience_ros.ros.loop import every
from obedience_ros.ros.parameters import declare, resolve
from obedience_ros.ros.runtime import run
from obedience_ros.ros.services import serve_trigger
from obedience_ros.schema import loads
from obedience_ros.switch.status import Status
from obedience_ros.teleop.messages import DecisionMessage, SummaryMessage, SurroundingsMessage

SETTINGS = (RecorderSettings,)
PERIOD = 0.25
SILENCE = 3.0  # s without the assistant's journal that are worth a warning.


class RecorderNode(Node):
    def __init__(self) -> None:
        super().__init__("recorder")
        (settings,) = declare(self, *SETTINGS)
        self._archive = Archive(RecordFolder(settings.folder, self.get_namespace()), settings.max_size * 1e6)
        self._archive.folder.register()
        self._recording, self._now = Recording(settings, self._archive), onward_clock(self)
        self._topics = {"e_stop": self.resolve_topic_name("e_stop")}
        self._listener = Listener(self, self._keep, raw=True)
        self._status: Status | None = None
        self._journalled = self._now()
        readers = {
            "assistant/journal": self._on_journal,
            "assistant/decisions": self._on_decision,
            "assistant/surroundings": self._on_surroundings,
            "assistant/summary": self._on_summary,
            "off_switch/status": self._on_status,
        }
        for topic, read in readers.items():
            self._topics[topic] = self.resolve_topic_name(topic)
            self.create_subscription(String, topic, partial(self._on_text, topic, read), QUEUE, raw=True)
        self._own = {*readers, *REBUILT}
        self.create_subscription(String, "assistant/forgotten", self._on_forgotten, 10)
        hear_static_transforms(self, self._on_transforms, raw=True)
        serve_trigger(self, "~/save", self._save)
        serve_trigger(self, "~/forget", lambda: self._recording.forget(self._recording.operator))
        every(self, PERIOD, self._tick)
        Diagnostics(self, self._health)

    def on_shutdown(self) -> None:
        self._recording.flush(self._now())
        self._archive.close()

    def _keep(self, topic: str, kind: str, data: bytes) -> None:
        message = RawMessage(self.get_clock().now().nanoseconds, self._topics[topic], kind, data)
        self._recording.keep(self._now(), thinned(message))

    def _on_text(self, topic: str, read: Any, data: bytes) -> None:
        try:
            read(message_types().deserialize_cdr(data, TEXT).data)
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(f"ignoring a message on {self._topics[topic]}: {error!r:.200}") from None
        self._keep(topic, TEXT, data)

    def _on_journal(self, text: str) -> None:
        self._journalled = self._now()
        for snapshot in (entry[1] for entry in json.loads(text)["entries"] if entry[0] == "snapshot"):
            self._recording.snapshot(self._now(), snapshot)
            for name, full in snapshot["topics"].items():
                self._follow(name, full)

    def _on_decision(self, text: str) -> None:
        message = loads(DecisionMessage, text, "a decision")
        self._recording.decision(self._now(), HeardDecision.of(message))
        for name, data in twists_of(message).items():
            if name in self._topics:
                self._keep(name, TWIST, data)

    def _on_surroundings(self, text: str) -> None:
        view = loads(SurroundingsMessage, text, "the surroundings")
        self._recording.scene.see(ros_time(self), view)

    def _on_summary(self, text: str) -> None:
        self._recording.scene.footprint = loads(SummaryMessage, text, "the summary").footprint

    def _on_status(self, text: str) -> None:
        before, self._status = self._status, Status.from_json(text)
        self._follow("cmd_vel", self._status.output or "cmd_vel")
        if before and self._status.stop and self._status.stop != before.stop:  # The resume between may be missed.
            self._recording.trigger(self._now(), "stop", self._status.stop.source)

    def _on_forgotten(self, operator: String) -> None:
        self._recording.forget(operator.data)

    def _on_transforms(self, data: bytes) -> None:
        self._recording.transforms.append(RawMessage(0, "/tf_static", TRANSFORMS, data))

    def _follow(self, name: str, full: str) -> None:
        """A full name would be remapped a second time, so the short one is used where it leads to the same topic."""
        if name in REBUILT:
            self._topics[name] = full
        elif full not in (*self._topics, *self._topics.values()):
            topic = name if resolve(self, name) == full else full
            self._topics[topic] = resolve(self, topic)

    def _tick(self) -> None:
        self._recording.tick(self._now())
        self._listener.look(*self._topics.keys() - self._own)

    def _save(self) -> str:
        job = self._recording.trigger(self._now(), "request")
        if not (job and job.result()):
            raise StorageError(self._archive.problem)
        return job.result()

    def _health(self) -> Health:
        silent = self._now() - self._journalled > SILENCE
        findings = [
            Health(ERROR, self._archive.problem) if self._archive.problem else None,
            Health(WARN, "the assistant is not heard, so only the switch is recorded") if silent else None,
        ]
        return worst(findings, "recording", {"folder": self._archive.folder.path, "operator": self._recording.operator})


def main() -> int:
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))  # Its share stays, but it pre-empts no other node.
    keep_freed_memory()
    return run(RecorderNode)


if __name__ == "__main__":
    raise SystemExit(main())
