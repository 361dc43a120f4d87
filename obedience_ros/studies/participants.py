"""Simulated people who see what the robot did, and can react to it."""

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.irl.people import Person
from obedience_ros.policy import Decision


class Participant:
    """A simulated `person` through one episode. This one never reacts: subclass it, and keep any memory that you like.

    Each method gets the true `values` of the round's options.
    """

    def __init__(self, person: Person, rng: np.random.Generator) -> None:
        self.person, self.rng = person, rng

    def order(self, values: Array, drawn: int) -> int:
        """The row to order. `drawn` is what the person would order if the robot had no effect on them."""
        return drawn

    def answer(self, values: Array, decision: Decision) -> bool | None:
        """Whether to allow a proposal, or None to ignore it. This one chooses between it and the order."""
        return bool(self.person(values[np.array([decision.order, decision.proposal])], self.rng))

    def objects(self, values: Array, decision: Decision) -> bool:
        """See the round's action. True insists on the order, which is then carried out, and vetoes an override."""
        return False


class Watchful(Participant):
    """Judges each override as they would a proposal, and insists if they prefer their order."""

    def objects(self, values: Array, decision: Decision) -> bool:
        """Whether the order wins a choice between it and the action."""
        return not decision.obeyed and not self.person(values[[decision.order, decision.action]], self.rng)
