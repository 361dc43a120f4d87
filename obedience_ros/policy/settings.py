"""What the robots can be told."""

from dataclasses import dataclass

from obedience_ros.errors import SettingError
from obedience_ros.settings import Settings, setting

_MOST = 1e30


@dataclass(frozen=True, kw_only=True)
class PolicySettings(Settings):
    """Every policy accepts all of these, and uses those that apply to it."""

    estimator: str = setting("mle", "How the paper's robots estimate the weights.", choices=("mle", "map", "mean"))
    may_act_unasked: bool = setting(False, "Lets `consent` override unasked, once earned. Kept for each operator.")
    beta: float = setting(1.0, "The noise in orders, which scales weights; 0 is a rational person.", low=0, high=_MOST)
    prior_mean: tuple[float, ...] = setting(
        (0.0,),
        "The weights' prior mean: one for all features, or one for each, sorted by name.",
        low=-_MOST,
        high=_MOST,
    )
    prior_std: tuple[float, ...] | None = setting(
        None, "Its spread. Unset: 1, or fitted by `consent`.", low=1e-9, high=_MOST
    )
    burn_in: int = setting(10, "Orders obeyed before the detector decides (B).", low=0, high=100_000)
    tolerance: float = setting(0.2, "The share of unexplained orders that the detector allows (ε).", low=0, high=1)
    half_life: float = setting(20.0, "Orders over which `mixed` halves its chance of obeying blindly.", low=1e-3)
    seed: int | None = setting(None, "Makes a policy's random choices repeatable.", low=0)

    def prior(self, n_features: int) -> tuple[list[float], list[float]]:
        """The prior's mean and spread for each feature, with 0 for unset. Raises `SettingError` for a bad list."""
        lists: dict[str, tuple[float, ...]] = {"prior_mean": self.prior_mean, "prior_std": self.prior_std or (0.0,)}
        for name, values in lists.items():
            if len(values) not in (1, n_features):
                raise SettingError(f"{name} has {len(values)} values, but there are {n_features} features")
        means, stds = (list(values) * (n_features // len(values)) for values in lists.values())
        return means, stds
