"""External names of the internal parameters, and of the quantities that they derive from."""

from cosmotension.parameters import PARAMETERS
from cosmotension.probes.catalog import NUISANCES

CAMB_NEUTRINO_MASS = 0.06  # eV; CLASS and CosmoSIS have none unless it is given
COSMOLOGY_SECTION = "cosmological_parameters--"

# Quantities that are not parameters: their aliases in CAMB, CLASS or MontePython, and in CosmoSIS.
_INTERMEDIATE_ALIASES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "Omega_b": (("omegab",), ("omega_b",)),
    "Omega_c": (("Omega_cdm", "omegac"), ("omega_c",)),
    "A_s": (("As",), ("a_s",)),
    "A_s_1e9": ((), ("a_s_1e9",)),
    "w0wa": ((), ()),
    "N_ur": ((), ()),
    "omega_ur": ((), ()),
    "Omega_ur": ((), ()),
    "N_ncdm": ((), ()),
    "omega_nu": (("omnuh2", "omeganuh2", "omega_ncdm"), ("omnuh2",)),
    "Omega_nu": (("Omega_ncdm",), ("omega_nu",)),
    "massless_nu": ((), ("massless_nu",)),
    "massive_nu": ((), ("massive_nu",)),
}
# Inputs that only MontePython has. Each mass is the sum over the species.
_MONTEPYTHON_ALIASES = {
    f"{mass}{hierarchy}": "m_nu"
    for mass in ("M_tot", "M_nu", "Mnu")
    for hierarchy in ("", "_NH", "_IH")
} | {"m_nu_camb": "m_nu", "N_eff_camb": "N_eff", "Omega_m_camb": "Omega_m"}

# Internal names that serve only to derive other parameters.
INTERMEDIATE_PARAMETERS = ("H0", "omega_m", "omega_c", "omega_bc", *_INTERMEDIATE_ALIASES)

_ALIASES_BY_PARAMETER = {
    name: (parameter.aliases, parameter.cosmosis_aliases)
    for name, parameter in {**PARAMETERS, **NUISANCES}.items()
} | _INTERMEDIATE_ALIASES
# Each of the next three tables maps an external name to the internal one.
BOLTZMANN_ALIASES = _MONTEPYTHON_ALIASES | {
    alias: name
    for name, (aliases, _) in _ALIASES_BY_PARAMETER.items()
    for alias in (name, *aliases)
    if name != "theta_star"  # some codes multiply it by 100
}
# A GetDist chain may come from any code, so its omega_m may or may not include h².
GETDIST_ALIASES = {alias: name for alias, name in BOLTZMANN_ALIASES.items() if alias != "omega_m"}
COSMOSIS_ALIASES = {
    COSMOLOGY_SECTION + alias: name
    for name, (_, aliases) in _ALIASES_BY_PARAMETER.items()
    for alias in aliases
} | {
    f"{COSMOLOGY_SECTION}s_8_input": "S8",
    f"{COSMOLOGY_SECTION}sigma_8_input": "sigma8",
    "distances--rs_zdrag": "r_d",
    "planck--a_planck": "A_planck",
    "supernova_params--m": "M",
}

# The names below are results of `normalize_column_name`.
DARK_ENERGY_COLUMNS = ("omega_lambda", "omega_l", "omegal")
# Other coordinates for flat ΛCDM, which a chain may sample under any model.
REPARAMETRIZATIONS = (
    *("theta", "theta_mc", "theta_mc_100", "cosmomc_theta", "thetastar", "theta_star"),
    *("100*theta_s", "theta_s_100", "theta_s_1e2", "z_reio", "zrei", "exp_m_2_tau_as"),
    *("baryon_fraction", *DARK_ENERGY_COLUMNS),
)
# Well-known extensions that are not built in, with their ΛCDM values. None allows any value.
BEYOND_LCDM: dict[str, float | None] = {
    **dict.fromkeys(("nrun", "n_run", "alpha_s", "nrunrun", "r", "r_t", "alpha1"), 0),
    **dict.fromkeys(("meffsterile", "m_s_eff", "omega_dcdmdr", "omega_ini_dcdm", "f_idm"), 0),
    **dict.fromkeys(("n_idr", "omega_idr", "xi_idr", "omega_idm", "omega_idm_dr"), 0),
    **dict.fromkeys(("alens", "a_lens", "a_l", "varying_me", "varying_alpha"), 1),
    "yhe": None,
}


def normalize_column_name(column: str) -> str:
    """Return `column` in lower case, and without CosmoSIS's cosmological section."""
    return column.lower().removeprefix(COSMOLOGY_SECTION)


def is_zero_point(name: str) -> bool:
    """Return whether the parameter is a calibration, whose convention differs between codes."""
    return name in NUISANCES or name.startswith("offset_")
