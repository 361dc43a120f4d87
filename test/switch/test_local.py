import socket
from contextlib import ExitStack

from obedience_ros.switch import local


def test_clients_that_never_read_their_answers_do_not_keep_a_stop_from_being_answered():
    answers = {b"status": lambda: "x" * 1000, b"stop": lambda: "stopped"}
    with local.claim("/off_switch/stop") as server, ExitStack() as clients:
        requests = local.Requests(server, lambda: requests.serve(answers))
        for _ in range(40):
            client = clients.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
            client.bind("")
            for _ in range(10):
                client.sendto(b"status", server.getsockname())
        assert local.LocalSwitch("/", timeout=10).stop() == "stopped"
