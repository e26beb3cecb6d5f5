"""The precision presets of the CMB spectra. This module does not import NumPy."""

from dataclasses import dataclass, field

from cosmotension.theory.class_settings import ClassSettings


@dataclass(frozen=True)
class PrecisionPreset:
    """
    The range of the CMB spectra, and the settings with which CLASS computes them.

    name: The storage tag.
    l_max: The highest multipole.
    settings: CLASS's settings for every run.
    high_precision_settings: What a much slower run adds to `settings`. If there are any, the
        difference that they make at one point is added to every run.
    low_fidelity_settings: What a much faster run changes in `settings`. An emulator may be trained
        on such runs, but is never validated against them.
    """

    name: str
    l_max: int
    settings: ClassSettings = field(repr=False)
    high_precision_settings: ClassSettings = field(default_factory=dict, repr=False)
    low_fidelity_settings: ClassSettings = field(default_factory=dict, repr=False)


_LENSED_OUTPUT = {"output": "tCl,pCl,lCl,mPk", "lensing": "yes"}
# The ACT collaboration's settings: Calabrese et al. 2025, arXiv:2503.14454.
_ACT_SETTINGS = {
    "l_max_scalars": 9500,
    "accurate_lensing": 1,
    "delta_l_max": 1800,
    "P_k_max_h/Mpc": 100,
    "l_logstep": 1.025,
    "l_linstep": 20,
    "l_switch_limber": 30,
    "l_max_g": 40,
    "l_max_ur": 35,
    "l_max_pol_g": 60,
    "l_max_ncdm": 30,
    "tol_ncdm_synchronous": 1e-6,
    "perturbations_sampling_stepsize": 0.05,
    "hyper_sampling_flat": 32,
    "hyper_flat_approximation_nu": 7000,
    "ur_fluid_approximation": 2,
    "ur_fluid_trigger_tau_over_tau_k": 130,
    "radiation_streaming_approximation": 2,
    "radiation_streaming_trigger_tau_over_tau_k": 240,
    "transfer_neglect_delta_k_S_t0": 0.17,
    "transfer_neglect_delta_k_S_t1": 0.05,
    "transfer_neglect_delta_k_S_t2": 0.17,
    "transfer_neglect_delta_k_S_e": 0.17,
    "start_small_k_at_tau_c_over_tau_h": 0.0004,
    "start_large_k_at_tau_h_over_tau_k": 0.05,
    "tight_coupling_trigger_tau_c_over_tau_h": 0.005,
    "tight_coupling_trigger_tau_c_over_tau_k": 0.008,
    "start_sources_at_tau_c_over_tau_h": 0.006,
}
# Each saves time, with a numerical error that is almost independent of the cosmology.
_LOW_FIDELITY_SETTINGS = {
    "background_Nloga": 5000,
    "thermo_Nz_lin": 5000,
    "thermo_Nz_log": 1000,
    "k_step_sub": 0.1,
    "k_step_super": 0.006,
    "k_per_decade_for_bao": 20,
    "k_per_decade_for_pk": 4,
    "nonlinear_min_k_max": 2,
    "tol_perturbations_integration": 1e-3,
    "perturbations_sampling_stepsize": 0.15,
    "l_max_ur": 10,
    "ur_fluid_trigger_tau_over_tau_k": 15,
    "hyper_sampling_flat": 6,
    "delta_l_max": 250,
}

STANDARD_PRECISION = PrecisionPreset(
    "standard",
    2508,
    {**_LENSED_OUTPUT, "non_linear": "halofit", "l_max_scalars": 2508},
    low_fidelity_settings=_LOW_FIDELITY_SETTINGS,
)
HIGH_ELL_PRECISION = PrecisionPreset(
    "high_ell",
    6400,
    {**_LENSED_OUTPUT, "non_linear": "hmcode", "hmcode_version": "2020", "l_max_scalars": 6500},
    high_precision_settings=_ACT_SETTINGS,
)
# By increasing cost.
PRECISION_PRESETS = {preset.name: preset for preset in (STANDARD_PRECISION, HIGH_ELL_PRECISION)}
