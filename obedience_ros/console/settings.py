"""Where the console listens, and how long it trusts a page."""

from dataclasses import dataclass

from obedience_ros.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class ConsoleSettings(Settings):
    host: str = setting("127.0.0.1", "The address to listen on. Any but loopback needs a token.")
    port: int = setting(8765, "The port to listen on; 0 takes any free one.", low=0, high=65535)
    allowed_hosts: tuple[str, ...] = setting(
        (), "Names that lead here besides this computer's own, such as a proxy's. They need a token."
    )
    token_file: str | None = setting(
        None, "A file that holds the token. If unset, one is made in the state folder when a token is needed."
    )
    link_timeout: float = setting(
        0.4, "An order ends this long after the frame that it answered was sent.", unit="s", low=0.1, high=5
    )
    simulated: bool = setting(False, "Offer tremor, delay and turning the help off. Never set it on a real robot.")
    study: str | None = setting(None, "A participant's folder, whose session the page runs. `obedience study` sets it.")
