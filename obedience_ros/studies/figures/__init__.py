"""The figures that `obedience reproduce` draws, by name."""

from obedience_ros.studies.figures import consent, grid, obedience, off_switch

PAPERS = {
    "obedience-2": obedience.over_time,
    "obedience-3": obedience.by_beta,
    "obedience-4": obedience.by_features,
    "obedience-5": obedience.with_detector,
    "off-switch-2": off_switch.rational,
    "off-switch-3": off_switch.noisy,
    "off-switch-4": off_switch.designer,
}
FIGURES = {**PAPERS, "consent": consent.consent, "grid": grid.grid}
