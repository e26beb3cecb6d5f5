"""The nuisance parameters of a shear survey, by role. This module does not import NumPy."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cosmotension.parameters import Distribution, Normal, Parameter, Uniform, parse_prior

# For each role, the prefix of its parameters' names and their symbol. "{}" is the redshift bin.
_ROLES = {
    "alignment": ("A_IA", r"A_\mathrm{{IA}}"),
    "alignment_slope": ("eta_IA", r"\eta_\mathrm{{IA}}"),
    "mass_slope": ("beta_IA", r"\beta_\mathrm{{IA}}"),
    "masses": ("log10_M{}", r"\log_{{10}}M_{{{}}}"),
    "shifts": ("dz{}", r"\delta z_{{{}}}"),
    "calibrations": ("m{}", "m_{{{}}}"),
}
PER_BIN_ROLES = ("masses", "shifts", "calibrations")
_HALF_WIDTH_SIGMAS = 10  # of the range sampled around the mean of a Gaussian prior
_MIN_HALF_WIDTH = 0.3  # allows for a redshift shift or a calibration that is far from its prior
_MIN_TRUNCATION_SIGMAS = 5  # a normal prior that is truncated more closely is not Gaussian


@dataclass(frozen=True)
class SurveyNuisances:
    """
    survey: The suffix of the parameters' names.
    priors: By role, a prior as the config writes it, or a list with one for each bin. A Gaussian
        prior counts as a data point, and its parameter then has a uniform prior.
    """

    survey: str
    priors: Mapping[str, Any] = field(default_factory=dict)

    def list_names(self, role: str) -> list[str]:
        """Return the names of the parameters of `role`, in the order of the bins."""
        suffix, count = re.sub(r"[^A-Za-z0-9_]", "_", self.survey), len(self._list_priors(role))
        return [f"{_ROLES[role][0].format(index + 1)}_{suffix}" for index in range(count)]

    @property
    def parameters(self) -> list[Parameter]:
        gaussian_priors, parameters = self.gaussian_priors, []
        for name, (role, bin_number, prior) in self._parse_priors().items():
            fiducial_value = None  # an optimizer then starts from several values
            if name in gaussian_priors:
                fiducial_value, std = gaussian_priors[name]
                half_width = max(_HALF_WIDTH_SIGMAS * std, _MIN_HALF_WIDTH)
                prior = Uniform(fiducial_value - half_width, fiducial_value + half_width)
            elif isinstance(prior, float) or role in PER_BIN_ROLES:
                fiducial_value = prior if isinstance(prior, float) else prior.center
            symbol = _ROLES[role][1].format(bin_number)
            parameters.append(Parameter(name, prior, fiducial_value, symbol))
        return parameters

    @property
    def gaussian_priors(self) -> dict[str, tuple[float, float]]:
        """The mean and the standard deviation of each Gaussian prior, by parameter name."""
        return {
            name: (prior.mean, prior.std)
            for name, (_, _, prior) in self._parse_priors().items()
            if isinstance(prior, Normal)
            and min(prior.mean - prior.low, prior.high - prior.mean)
            > _MIN_TRUNCATION_SIGMAS * prior.std
        }

    def _parse_priors(self) -> dict[str, tuple[str, int, Distribution | float]]:
        """Return each parameter's role, bin number from 1 and prior, by its name."""
        return {
            name: (role, index + 1, parse_prior(self._list_priors(role)[index], name))
            for role in _ROLES
            for index, name in enumerate(self.list_names(role))
        }

    def _list_priors(self, role: str) -> Sequence[Any]:
        if role not in self.priors:
            return []
        return self.priors[role] if role in PER_BIN_ROLES else [self.priors[role]]


def get_nuisance_symbol(name: str) -> str:
    """Return the LaTeX symbol of the shear nuisance `name`, or "" for any other parameter."""
    return _parse_name(name)[0]


def get_nuisance_prefix(name: str) -> str:
    """Return the part of a shear nuisance's `name` before the survey, or "" for any other."""
    return _parse_name(name)[1]


def _parse_name(name: str) -> tuple[str, str]:
    for prefix, symbol in _ROLES.values():
        if match := re.match(prefix.format("([0-9]+)") + r"_(?=\w)", name):
            return symbol.format(*match.groups()), match[0]
    return "", ""
