"""Figures 2 to 4 of "The Off-Switch Game". They are integrals, so they have no sampling error."""

from dataclasses import asdict
from typing import Any

import numpy as np

from obedience_ros.policy import design, incentive
from obedience_ros.studies.figures.figure import Row, Run, column, figure

_DELTA, _SIGMA = "incentive to ask Δ", "the robot's uncertainty σ"
_VALUE = "expected value V"
_NOISY_MEANS = (-0.25, 0.0, 0.25)
_NOISE, _BETA, _ACTIONS = 1.0, 0.5, (1, 3, 5)


def _grid(means: Any, stds: Any, betas: Any) -> list[Row]:
    cases = [axis.ravel() for axis in np.meshgrid(means, stds, betas, indexing="ij")]
    rows = np.transpose([*cases, incentive(*cases)]).tolist()
    return [dict(zip(("mu", "sigma", "beta", "delta"), row, strict=True)) for row in rows]


def _rational(run: Run) -> list[Row]:
    return _grid(np.arange(-40, 41) / 20, np.arange(41) / 20, 0.0)


def _noisy(run: Run) -> list[Row]:
    return _grid(_NOISY_MEANS, np.arange(1, 41) / 20, np.arange(41) / 20)


def _designs(run: Run) -> list[Row]:
    spreads = np.append(np.arange(1, 20) / 20, [0.98, _NOISE / np.hypot(1, _NOISE)])
    noises = np.sort(spreads / np.sqrt(1 - spreads**2)).tolist()
    return [
        {"actions": actions, "assumed_noise": noise, **asdict(design(noise, _NOISE, _BETA, actions=actions))}
        for actions in _ACTIONS
        for noise in noises
    ]


def _surface(rows: list[Row], outer: str, inner: str, **case: Any) -> list[Any]:
    """The columns `outer`, `inner` and Δ of the rows that match the `case`, as the grids that `contourf` takes."""
    height = len(set(column(rows, outer, **case)))
    return [column(rows, name, **case).reshape(height, -1) for name in (outer, inner, "delta")]


@figure("Off-switch, Fig. 2: with a rational person, uncertainty is a reason to ask", _rational, 2)
def rational(panels: Any, rows: list[Row]) -> None:
    for mean in 0.0, 0.25, 0.5, 1.0:
        label = f"μ = ±{mean:g}" if mean else "μ = 0"
        panels[0].plot(column(rows, "sigma", mu=mean), column(rows, "delta", mu=mean), label=label)
    panels[0].set(xlabel=_SIGMA, ylabel=_DELTA)
    panels[0].legend()
    filled = panels[1].contourf(*_surface(rows, "mu", "sigma"), levels=np.linspace(0, 0.8, 9), cmap="Blues")
    panels[1].set(xlabel="the robot's expected utility μ", ylabel=_SIGMA)
    panels[1].figure.colorbar(filled, ax=panels[1]).ax.set_title("Δ")


@figure("Off-switch, Fig. 3: with a noisy person, the robot asks only if it is uncertain enough", _noisy, 3)
def noisy(panels: Any, rows: list[Row]) -> None:
    for axes, mean in zip(panels, _NOISY_MEANS, strict=True):
        surface = _surface(rows, "sigma", "beta", mu=mean)
        levels = [-0.13, -0.08, -0.04, 0, 0.1, 0.2, 0.4, 0.6, 0.8]
        colours = ["#d6604d", "#f4a582", "#fddbc7", "#e3eef6", "#b5d5e8", "#7db4d6", "#4393c3", "#2166ac"]
        filled = axes.contourf(*surface, levels=levels, colors=colours)
        if mean:
            axes.clabel(axes.contour(*surface, levels=[0], colors="black"), fmt={0: "Δ = 0"}, manual=[(0.7, 1.0)])
            axes.text(0.05, 0.92, "acts" if mean > 0 else "stops", transform=axes.transAxes, weight="bold")
        axes.text(0.6, 0.3, "asks", transform=axes.transAxes, weight="bold")
        axes.set(
            xlabel=_SIGMA, ylabel="the person's noise β", title=f"μ = {mean:g}" + ("" if mean else ": never below 0")
        )
    panels[0].figure.colorbar(filled, ax=list(panels), fraction=0.04, pad=0.02).ax.set_title("Δ")


@figure("Off-switch, Fig. 4: feigned doubt buys incentive with value", _designs, 3)
def designer(panels: Any, rows: list[Row]) -> None:
    true_std = _NOISE / np.hypot(1, _NOISE)
    for actions in _ACTIONS:
        std, value, delta = (column(rows, name, actions=actions) for name in ("belief_std", "value", "incentive"))
        true = np.abs(std - true_std).argmin()
        style = {"marker": "o", "markevery": [true], "label": f"{actions} action{'s' * (actions > 1)}"}
        panels[0].plot(std, value, **style)
        panels[1].plot(std, delta, **style)
        panels[2].plot(delta, value, **style)
    for axes, label in zip(panels[:2], (_VALUE, f"mean {_DELTA}"), strict=True):
        axes.set(xlabel="the spread σ that the robot assumes (dot: the true one)", ylabel=label)
    panels[2].set(xlabel=f"mean {_DELTA}", ylabel=_VALUE)
    panels[1].legend()
    panels[2].locator_params("x", nbins=5)
