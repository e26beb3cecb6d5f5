"""The errors that invalidate one statistic of a study without stopping the others."""

import logging

from numpy.linalg import LinAlgError

from cosmotension.exceptions import CosmotensionError

log = logging.getLogger(__name__)

STATISTIC_ERRORS = (CosmotensionError, LinAlgError)


def report_failure(statistic: str, error: Exception) -> str:
    """Log that `statistic` failed with `error`, and return the cause as one line for a note."""
    log.warning("%s was not computed: %s", statistic, error)
    return str(error).partition("\n")[0].removesuffix(".")
