"""The figure of an evaluate study."""

from matplotlib.figure import Figure

from cosmotension.reporting.plots.measurements import plot_measurements
from cosmotension.reporting.plots.style import escape_label
from cosmotension.studies.evaluate.summary import EvaluateSummary
from cosmotension.studies.report.definition import FigureFunctions
from cosmotension.studies.result import Result


def plot_residuals(result: Result[EvaluateSummary]) -> Figure:
    label = f"{escape_label(result.get_model_label(result.record.model))} at the given point"
    return plot_measurements(result.tables["points"], "prediction", label, result.get_data_label)


FIGURES: FigureFunctions[EvaluateSummary] = {"residuals": plot_residuals}
