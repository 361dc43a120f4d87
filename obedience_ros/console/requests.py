"""What a page may ask. A request is declared, and so checked, like any settings."""

from dataclasses import MISSING, dataclass

from obedience_ros.errors import InputError, SettingError
from obedience_ros.schema import loads
from obedience_ros.settings import Settings, setting

ACTS = ("order", "leave", "stop", "resume", "choose", "allow", "veto", "steer", "grant", "help", "restart", "reset")
ARM_ACTS = ("mode", "grip", "task")
STUDY_ACTS = ("start", "end", "rate")


@dataclass(frozen=True, kw_only=True)
class PageRequest(Settings):
    do: str = setting(MISSING, "What is asked.", choices=ACTS + ARM_ACTS + STUDY_ACTS)
    seen: float = setting(0.0, "The time on the last frame that the page drew.", unit="s")
    ahead: float = setting(0.0, "An order's deflection forwards.", low=-1, high=1)
    left: float = setting(0.0, "An order's deflection to the left.", low=-1, high=1)
    insist: bool = setting(False, "Whether an order insists.")
    pace: float = setting(1.0, "The factor by which the page has scaled both deflections.", low=0, high=1)
    tremor: float = setting(0.0, "The simulated tremor of the hand that gives an order.", low=0, high=1)
    delay: float = setting(0.0, "Its simulated delay.", unit="s", low=0, high=1)
    clock: float = setting(0.0, "The switch's clock when the person began to resume.", unit="s")
    offer: int = setting(0, "The key of the offer from which an option is chosen.")
    option: int = setting(0, "The index of that option.", low=0)
    proposal: int = setting(0, "The key of the proposal that is answered.")
    on: bool = setting(False, "Whether help, or the grant to act unasked, is turned on.")
    steering: str = setting("auto", "The kind of steering that is chosen.", choices=("auto", "never", "always"))
    step: int = setting(0, "The key of the step of a study that is started, ended or rated.")
    rating: int = setting(0, "The answer to a study's question that has a scale.")
    text: str = setting("", "The answer to one that has none, or the name of an arm's task.")


def read_request(text: str) -> PageRequest:
    """Raises `InputError` for anything but a valid request."""
    try:
        return PageRequest.parse(loads(dict, text, "a message from a page"))
    except SettingError as error:
        raise InputError(f"cannot use a message from a page: {error}") from None
