"""Replacing a scene's fog by a few analytic volumes that look like it from anywhere."""

from tyndall.fitting.quick import quick_fit
from tyndall.fitting.result import Fit
from tyndall.fitting.running import FitInterrupted, FitProgress, fit, fit_with_report

__all__ = ["Fit", "FitInterrupted", "FitProgress", "fit", "fit_with_report", "quick_fit"]
