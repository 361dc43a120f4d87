"""The supervisor's rules without ROS."""

import pytest
from sample_orders import answer, sample_order

from obedience_ros.policy import PolicySettings
from obedience_ros.profiles import Profiles
from obedience_ros.supervisor.operator_policy import MIGRATIONS, OperatorPolicy
from obedience_ros.supervisor.replies import Action
from obedience_ros.supervisor.rules import Supervisor
from obedience_ros.supervisor.settings import SupervisorSettings


def refusals(replies):
    assert all(reply.action is None for reply in replies)
    return [(reply.id, reply.reason) for reply in replies]


class SupervisorRig:
    """A supervisor with a live switch, and a clock that is moved by hand."""

    def __init__(self, folder, state=None, policy="consent", log=None, prior=None, **settings):
        settings = PolicySettings(**settings)
        self.profiles = Profiles(folder, "ann", lambda: OperatorPolicy(policy, settings, prior), migrations=MIGRATIONS)
        if state:
            self.profiles.learner.restore(MIGRATIONS[0](state))
        self.now, self.engaged, self.sent, self.warnings = 0.0, False, [], []
        self.rules = Supervisor(SupervisorSettings(), self.profiles, self.sent.append, self.warnings.append, log)
        self.switch(False)

    def _replies(self, call, *arguments):
        before = len(self.sent)
        call(self.now, *arguments)
        return self.sent[before:]

    def switch(self, engaged):
        self.engaged = engaged
        return self._replies(self.rules.switch, engaged)

    def order(self, text, listening=True, lag=0.0):
        return self._replies(self.rules.order, text, listening, lag)

    def answer(self, id, allow):
        return self._replies(self.rules.answer, answer(id, allow))

    def wait(self, seconds, alive=True):
        replies = []
        for _ in range(4 * seconds):
            self.now += 0.25
            replies += (self.switch(self.engaged) if alive else []) + self._replies(self.rules.tick)
        return replies

    def override(self):
        for id in range(100, 110):
            (reply,) = self.order(sample_order(id))
            if isinstance(reply, Action):
                assert not reply.obeyed
                return reply
            self.answer(id, True)
            self.wait(11)
        pytest.fail("it never acted unasked")

    @property
    def learnt(self):
        return self.profiles.learner.state()
