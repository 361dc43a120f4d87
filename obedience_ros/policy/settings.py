"""What the robots can be told."""

from dataclasses import dataclass

from obedience_ros.errors import SettingError
from obedience_ros.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class PolicySettings(Settings):
    """Every policy accepts all of these, and uses those that apply to it."""

    estimator: str = setting("mle", "How the paper's robots estimate the weights.", choices=("mle", "map", "mean"))
    beta: float = setting(1.0, "The noise that `map` and `mean` assume in orders; 0 is a rational person.", low=0)
    prior_mean: tuple[float, ...] = setting((0.0,), "The prior's mean for `map` and `mean`: one, or one a feature.")
    prior_std: tuple[float, ...] = setting((1.0,), "The prior's spread: one, or one a feature.", low=1e-9)
    burn_in: int = setting(10, "Orders obeyed before the detector decides (B).", low=0, high=100_000)
    tolerance: float = setting(0.2, "The share of unexplained orders that the detector allows (ε).", low=0, high=1)
    half_life: float = setting(20.0, "Orders over which `mixed` halves its chance of obeying blindly.", low=1e-3)
    seed: int | None = setting(None, "Makes a policy's random choices repeatable.", low=0)

    def prior(self, n_features: int) -> tuple[list[float], list[float]]:
        """The prior's mean and variance for each feature."""
        for name, values in ("prior_mean", self.prior_mean), ("prior_std", self.prior_std):
            if len(values) not in (1, n_features):
                raise SettingError(f"{name} has {len(values)} values, but there are {n_features} features")
        means, stds = (list(values) * (n_features // len(values)) for values in (self.prior_mean, self.prior_std))
        return means, [std * std for std in stds]
