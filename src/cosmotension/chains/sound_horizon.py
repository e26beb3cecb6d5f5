"""The sound horizon of a chain that samples the densities without recording it."""

import numpy as np

from cosmotension.arrays import Array
from cosmotension.chains.chain import ExternalChain
from cosmotension.chains.dependence import is_varying
from cosmotension.likelihoods.batching import evaluate_in_chunks
from cosmotension.parameters import EXTENSIONS
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.products import Product
from cosmotension.theory.products.recombination import train_recombination_emulator
from cosmotension.theory.theory import Theory

_EMULATED_OMEGA_B_RANGE = (0.0095, 0.032)  # of the recombination emulator
_OMEGA_B_STEP_RATIO = 0.97  # of the finite difference in ln ω_b


def derive_sound_horizon(chain: ExternalChain, theory: Theory) -> dict[str, Array]:
    """Return `h_rd` and `r_d`, in Mpc, at the resampled rows of `chain`.

    The result is empty if the chain has its own h_rd, or does not determine it.
    """
    samples = chain.samples.iloc[chain.resampled_rows]
    names = ["Omega_m", "h", "omega_b", *theory.model.custom_parameters]
    is_recorded = "h_rd" in samples and is_varying(samples["h_rd"])
    is_determined = chain.has_known_physics and set(names) <= set(samples)
    if is_recorded or not is_determined or theory.model.has_class_background:
        return {}
    theory = theory.with_product(Product.RECOMBINATION, train_recombination_emulator(theory.solver))
    names += [name for name in EXTENSIONS if name in samples]

    def compute_chunk(points: Array) -> Array:
        values = dict(zip(names, points.T, strict=True))
        return compute_drag_horizon(theory.create_cosmology(values))

    r_d = evaluate_in_chunks(compute_chunk, samples[names].to_numpy())
    return {"h_rd": samples["h"].to_numpy() * r_d, "r_d": r_d} if np.isfinite(r_d).all() else {}


def compute_drag_horizon(cosmology: CosmologyBatch) -> Array:
    """Return r_d in Mpc, also over the wide range of ω_b that BAO alone allows.

    Outside the emulator's range, the drag redshift is extrapolated as a power law in ω_b.
    """
    clipped = np.clip(cosmology["omega_b"], *_EMULATED_OMEGA_B_RANGE)
    z_drag, stepped_z_drag = (
        cosmology.with_values(omega_b=omega_b).z_drag
        for omega_b in (clipped, _OMEGA_B_STEP_RATIO * clipped)
    )
    exponent = np.log(stepped_z_drag / z_drag) / np.log(_OMEGA_B_STEP_RATIO)
    z_drag = z_drag * (cosmology["omega_b"] / clipped) ** exponent
    return cosmology.compute_sound_horizon(z_drag)[:, 0]
