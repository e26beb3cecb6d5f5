"""A mixture of multivariate t distributions, fitted to weighted samples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from cosmotension.arrays import Array

HIGH_DIMENSION = 12  # above which a mixture is adapted and split by other rules
_EM_STEPS = 8
_BATCH_ELEMENTS = 60_000  # few enough for the processor's cache


@dataclass(frozen=True)
class StudentTMixture:
    """`weights`, `means` and `scales` have a number, a vector and a matrix for each component."""

    weights: Array
    means: Array
    scales: Array

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def nu(self) -> int:
        """The degrees of freedom: tails that bound the importance weights and waste few samples."""
        return max(12, self.means.shape[1])

    def mix(self, other: StudentTMixture, fraction: float) -> StudentTMixture:
        """Return the union of both mixtures, in which `other` has `fraction` of the weight."""
        return StudentTMixture(
            np.concatenate([(1 - fraction) * self.weights, fraction * other.weights]),
            np.concatenate([self.means, other.means]),
            np.concatenate([self.scales, other.scales]),
        )

    def draw_samples(self, count: int, rng: np.random.Generator) -> Array:
        noise = rng.standard_normal((count, self.means.shape[1]))
        noise *= np.sqrt(self.nu / rng.chisquare(self.nu, (count, 1)))
        labels = np.searchsorted(np.cumsum(self.weights)[:-1], rng.random(count))
        for label in np.unique(labels):
            rows = labels == label
            noise[rows] = noise[rows] @ self._cholesky_factors[label].T
        return self.means[labels] + noise

    def compute_log_density(self, coordinates: Array) -> Array:
        log_density = np.empty(len(coordinates))
        for batch in self._split_batches(len(coordinates)):
            terms = self._compute_log_terms(coordinates[batch])
            largest = terms.max(axis=0)
            log_density[batch] = largest + np.log(np.exp(terms - largest).sum(axis=0))
        return log_density

    def refit(self, samples: Array, weights: Array, component_count: int) -> StudentTMixture:
        """Split into `component_count`, and fit `samples` with `weights` by EM from there."""
        is_significant = weights > 1e-3 * weights.mean()
        samples, weights = samples[is_significant], weights[is_significant]
        weights = weights / weights.sum()
        mixture = self._split_components(samples, weights, component_count)
        for _ in range(1 if len(mixture) == 1 else _EM_STEPS if len(mixture) <= 64 else 2):
            mixture = mixture._run_em_step(samples, weights)
        return mixture

    def _run_em_step(self, samples: Array, weights: Array) -> StudentTMixture:
        """Take one step of expectation-maximization, and drop components of negligible mass."""
        masses, squared_weights = np.zeros((2, len(self)))
        first_moments, second_moments = np.zeros_like(self.means), np.zeros_like(self.scales)
        for batch in self._split_batches(len(samples)):
            component_weights = self._compute_responsibilities(samples[batch]) * weights[batch]
            offsets = np.ascontiguousarray(samples[batch].T) - self.means[:, :, None]
            weighted_offsets = offsets * component_weights[:, None]
            masses = masses + component_weights.sum(axis=1)
            squared_weights = squared_weights + np.square(component_weights).sum(axis=1)
            first_moments += weighted_offsets.sum(axis=2)
            second_moments += weighted_offsets @ offsets.transpose(0, 2, 1)
        has_mass = masses > min(1e-4, 0.01 / len(self))
        masses = masses[has_mass]
        shifts = first_moments[has_mass] / masses[:, None]
        covariances = second_moments[has_mass] / masses[:, None, None]
        covariances = covariances - shifts[:, :, None] * shifts[:, None]
        # A component with few effective samples is shrunk towards its previous scale matrix.
        dimension = samples.shape[1]
        prior_count = dimension * max(1, dimension / 8)
        gains = (1 / (1 + prior_count * squared_weights[has_mass] / masses**2))[:, None, None]
        scales = gains * covariances + (1 - gains) * self.scales[has_mass]
        return StudentTMixture(masses / masses.sum(), self.means[has_mass] + shifts, scales)

    def _compute_responsibilities(self, samples: Array) -> Array:
        """Return each component's probability given each sample, of shape (component, sample)."""
        terms = self._compute_log_terms(samples)
        densities = np.exp(terms - terms.max(axis=0))
        return densities / densities.sum(axis=0)

    def _split_batches(self, count: int) -> list[slice]:
        size = max(128, _BATCH_ELEMENTS // self.means.size)
        return [slice(start, start + size) for start in range(0, count, size)]

    def _split_components(
        self, samples: Array, sample_weights: Array, component_count: int
    ) -> StudentTMixture:
        """
        Halve the heaviest component until there are `component_count`.

        It splits along its longest axis, in units of the stds of `samples` with `sample_weights`.
        In many dimensions that axis is seldom the right one, so it splits where the samples curve.
        """
        weights, means, scales = list(self.weights), list(self.means), list(self.scales)
        stds = np.sqrt(sample_weights @ np.square(samples - sample_weights @ samples))
        while len(weights) < component_count:
            index = int(np.argmax(weights))
            if samples.shape[1] > HIGH_DIMENSION:
                current = StudentTMixture(np.array(weights), np.array(means), np.array(scales))
                factor = np.linalg.cholesky(scales[index])
                whitened = (samples - means[index]) @ np.linalg.inv(factor).T
                member_weights = current._compute_responsibilities(samples)[index] * sample_weights
                shift = 0.7 * factor @ _estimate_curve_direction(whitened, member_weights)
            else:
                variances, axes = np.linalg.eigh(scales[index] / np.outer(stds, stds))
                shift = 0.7 * np.sqrt(variances[-1]) * axes[:, -1] * stds
            weights[index] /= 2
            scales[index] = scales[index] - np.outer(shift, shift)
            weights.append(weights[index])
            scales.append(scales[index])
            means.append(means[index] + shift)
            means[index] = means[index] - shift
        return StudentTMixture(np.array(weights), np.array(means), np.array(scales))

    @cached_property
    def _cholesky_factors(self) -> Array:
        return np.linalg.cholesky(self.scales)

    @cached_property
    def _density_constants(self) -> tuple[Array, Array, Array]:
        """Each component's whitening matrix, whitened mean, and ln(weight × normalization)."""
        dimension = self.means.shape[1]
        whitening = np.linalg.inv(self._cholesky_factors)
        log_norm = gammaln((self.nu + dimension) / 2) - gammaln(self.nu / 2)
        log_norm -= dimension / 2 * np.log(self.nu * np.pi)
        log_det = np.log(np.diagonal(self._cholesky_factors, axis1=1, axis2=2)).sum(axis=1)
        whitened_means = whitening @ self.means[:, :, None]
        return whitening, whitened_means, (np.log(self.weights) + log_norm - log_det)[:, None]

    def _compute_log_terms(self, samples: Array) -> Array:
        """Return ln(weight × density), of shape (component, sample)."""
        whitening, whitened_means, log_factors = self._density_constants
        count, dimension = samples.shape
        whitened = (whitening.reshape(-1, dimension) @ samples.T).reshape(*self.means.shape, count)
        whitened -= whitened_means
        squared_distances = np.einsum("kdn,kdn->kn", whitened, whitened)
        return log_factors - (self.nu + dimension) / 2 * np.log1p(squared_distances / self.nu)


def _estimate_curve_direction(whitened: Array, weights: Array) -> Array:
    """Return the unit vector along which `whitened` samples curve, from their third moments."""
    weights = weights / weights.sum()
    centered = whitened - weights @ whitened
    skew_axis = (weights * np.square(centered).sum(axis=1)) @ centered
    skew_axis /= np.linalg.norm(skew_axis)
    parallel = centered @ skew_axis
    perpendicular = centered - np.outer(parallel, skew_axis)
    moments, axes = np.linalg.eigh((perpendicular.T * weights * parallel) @ perpendicular)
    direction = moments[-1] * axes[:, -1] + 0.2 * (weights @ parallel**3) * skew_axis
    return direction / np.linalg.norm(direction)
