"""
A model's input for CLASS, in which "{name}" stands for the value of a parameter.

The input is divided into physical sectors. A model that names any key of a sector gets none of the
package's defaults for it. This module does not import NumPy.
"""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from cosmotension.exceptions import InputError, build_unknown_name_error

# CLASS's input by key. A value of None removes the package's default for that key.
type ClassSettings = Mapping[str, str | float | None]
type ClassInputs = dict[str, str | float | None]

MASSIVE_NEUTRINO_KEYS = frozenset(
    {"N_ncdm", "m_ncdm", "deg_ncdm", "T_ncdm", "ksi_ncdm", "Omega_ncdm", "omega_ncdm"}
    | {"use_ncdm_psd_files", "ncdm_psd_filenames", "ncdm_psd_parameters"}
)
MASSLESS_NEUTRINO_KEYS = frozenset({"N_ur", "Omega_ur", "omega_ur", "Neff"})
NEUTRINO_KEYS = MASSIVE_NEUTRINO_KEYS | MASSLESS_NEUTRINO_KEYS
DARK_RADIATION_KEYS = frozenset({"N_idr", "N_dg", "xi_idr"})
PHOTON_KEYS = frozenset({"T_cmb", "Omega_g", "omega_g"})
DARK_ENERGY_DENSITY_KEYS = frozenset({"Omega_Lambda", "Omega_fld", "Omega_scf"})
FLUID_KEYS = frozenset({"w0_fld", "wa_fld", "fluid_equation_of_state", "Omega_EDE"})
HMCODE_2016_KEYS = frozenset({"feedback_model", "eta_0", "c_min"})
HALO_MODEL_KEYS = HMCODE_2016_KEYS | {"non_linear", "hmcode_version", "pk_eq"}
PRIMORDIAL_PLACEHOLDERS = ("A_s", "n_s")
STANDARD_T_NCDM = 0.71611

_PLACEHOLDER_PATTERN = re.compile(r"\{([^{}]*)\}")
_KEY_ALIASES = {
    "non linear": "non_linear",
    "HMcode_version": "hmcode_version",
    "hmcode version": "hmcode_version",
    "feedback model": "feedback_model",
}
# CLASS's keys that a fit always sets, each mapped to the parameter from which it follows.
_SAMPLED_KEYS = {
    **dict.fromkeys(("h", "H0", "theta_s_100", "100*theta_s"), "h"),
    **dict.fromkeys(("omega_b", "Omega_b"), "omega_b"),
    **dict.fromkeys(("omega_cdm", "Omega_cdm", "omega_m", "Omega_m"), "Omega_m"),
    **dict.fromkeys(("A_s", "ln_A_s_1e10", "ln10^{10}A_s", "sigma8", "S8"), "ln10As"),
    **dict.fromkeys(("tau_reio", "z_reio"), "tau"),
    "n_s": "n_s",
    "Omega_k": "Omega_k",
    "N_eff": "N_eff",
    "log10T_heat_hmcode": "log10_T_AGN",
}
# For each built-in extension, the keys of CLASS that set the same quantity.
_OVERRIDING_KEYS = {
    "w0": {"w0_fld"},
    "wa": {"wa_fld"},
    "alpha_s": {"alpha_s"},
    "N_eff": MASSLESS_NEUTRINO_KEYS,
    "m_nu": MASSIVE_NEUTRINO_KEYS,
    "m_nu_sum": MASSIVE_NEUTRINO_KEYS,
}
_OUTPUT_KEYS = ("output", "lensing", "l_max_scalars")
# The range of each key within which the light elements are the standard ones.
_STANDARD_BBN_RANGES = {
    "YHe": (0.24, 0.252),
    "varying_alpha": (1.0, 1.0),
    "ksi_ncdm": (0.0, 0.0),
    "T_cmb": (2.72, 2.73),
    "omega_g": (2.46e-5, 2.49e-5),
    "Omega_g": (0.0, 0.0),
}


def normalize_settings(settings: Mapping[str, Any]) -> ClassInputs:
    """Return `settings` with CLASS's keys and value types. YAML reads yes and no as booleans."""

    def normalize_value(value: Any) -> Any:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        return ",".join(map(str, value)) if isinstance(value, list | tuple) else value

    return {_KEY_ALIASES.get(key, key): normalize_value(value) for key, value in settings.items()}


def validate_settings(
    settings: ClassSettings,
    parameters: Collection[str],
    extensions: Collection[str],
    where: str,
) -> None:
    """
    Refuse input for CLASS that contradicts a sampled parameter, or is ambiguous.

    settings, parameters: The model's `class_settings`, and the names of its `class_parameters`.
    extensions: The built-in extensions, such as w0, that the model frees or fixes.
    where: The model's config location, for error messages.
    """
    for key in (*settings, *parameters):
        if key in _SAMPLED_KEYS:
            raise InputError(
                f"{where}: CLASS's {key} follows from {_SAMPLED_KEYS[key]}. Give that a prior, or "
                "a number, under `priors` or `parameters`."
            )
        if key in _OUTPUT_KEYS:
            raise InputError(f"{where}: CLASS's {key} follows from the data. Remove it.")
        if key in settings and key in parameters:
            raise InputError(f"{where}: {key} is both a setting and a parameter. Remove one.")
        for extension in extensions:
            disables_fluid = key == "Omega_fld" and settings.get(key) == 0
            if key in _OVERRIDING_KEYS.get(extension, ()) or (
                disables_fluid and extension in ("w0", "wa")
            ):
                raise InputError(
                    f"{where}: CLASS's {key} would override the parameter {extension}. Remove one."
                )
    valid_names = {*parameters, *PRIMORDIAL_PLACEHOLDERS}
    if undefined := sorted(find_placeholders(settings) - valid_names):
        raise build_unknown_name_error(
            "parameter", undefined[0], valid_names, f"{where}.class_settings"
        )
    _validate_primordial_spectrum(settings, where)
    _validate_neutrinos(dict.fromkeys(parameters, "{}") | dict(settings), extensions, where)


def fill_settings(settings: ClassSettings, values: Mapping[str, float]) -> ClassInputs:
    """
    Return `settings` with `values` in their placeholders, and the rest as separate inputs.

    The worker fills in `PRIMORDIAL_PLACEHOLDERS`.
    """

    def format_placeholder(match: re.Match[str]) -> str:
        return repr(values[match[1]]) if match[1] in values else match[0]

    placeholders = find_placeholders(settings)
    inputs: ClassInputs = {key: value for key, value in values.items() if key not in placeholders}
    for key, value in settings.items():
        inputs[key] = (
            _PLACEHOLDER_PATTERN.sub(format_placeholder, value) if isinstance(value, str) else value
        )
    return inputs


def drop_unset(settings: ClassSettings) -> ClassInputs:
    """Return `settings` without the keys whose value is None."""
    return {key: value for key, value in settings.items() if value is not None}


def find_placeholders(settings: ClassSettings) -> set[str]:
    """Return each name that a setting holds as "{name}"."""
    return {
        name for value in settings.values() for name in _PLACEHOLDER_PATTERN.findall(str(value))
    }


def find_named_files(settings: ClassSettings) -> list[Path]:
    """Return the existing files that a setting names, alone, in a list or in a shell command."""
    texts = [value for value in settings.values() if isinstance(value, str)]
    quoted = [part for text in texts for _, part in re.findall(r"""(["'])(.*?)\1""", text)]
    words = [word for text in texts for word in (*text.split(","), *re.split(r"[\s,<|;]+", text))]
    names = {os.path.expanduser(name.strip()) for name in (*texts, *quoted, *words)}  # noqa: PTH111
    return sorted(map(Path, filter(os.path.isfile, names)))


def find_nucleosynthesis_changes(settings: ClassSettings, parameters: Collection[str]) -> list[str]:
    """Return the keys that change the light elements other than through the radiation density."""

    def is_standard(key: str) -> bool:
        if key in parameters or key not in settings:
            return key not in parameters
        if settings[key] is None or str(settings[key]).upper() == "BBN":
            return True
        low, high = _STANDARD_BBN_RANGES[key]
        return all(low <= number <= high for number in parse_numbers(settings[key]))

    return [key for key in _STANDARD_BBN_RANGES if not is_standard(key)]


def infer_halo_model(inputs: ClassSettings) -> dict[str, str]:
    """Return the choice of halo model that these inputs imply without stating it."""
    active = drop_unset(inputs).keys()
    if active & HMCODE_2016_KEYS:
        return {"non_linear": "hmcode", "hmcode_version": "2016"}
    if "pk_eq" in active:
        return {"non_linear": "halofit"}
    return {"non_linear": "hmcode"} if "hmcode_version" in active else {}


def classify_halo_model(inputs: ClassSettings) -> str:
    """Return the value of a model's `nonlinear` that is nearest to its input; empty by default."""
    if not inputs.keys() & HALO_MODEL_KEYS:
        return ""
    inputs = infer_halo_model(inputs) | dict(inputs)
    if "halofit" in str(inputs.get("non_linear")).lower():
        return "halofit"
    return "hmcode_feedback" if "baryon" in str(inputs.get("hmcode_version")) else "hmcode"


def parse_numbers(value: object) -> list[float]:
    """Parse a number or a comma-separated list. An entry with a placeholder gives NaN."""
    entries = str(value).split(",")
    try:
        return [float("nan" if "{" in entry else entry) for entry in entries]
    except ValueError:
        raise InputError(f"class_settings: {value!r} is not a list of numbers.") from None


def _validate_primordial_spectrum(settings: ClassSettings, where: str) -> None:
    """Refuse a non-analytic spectrum that would ignore the sampled A_s and n_s."""
    kind = settings.get("Pk_ini_type") or settings.get("P_k_ini type") or "analytic_Pk"
    if kind != "analytic_Pk" and not find_placeholders(settings) >= {*PRIMORDIAL_PLACEHOLDERS}:
        raise InputError(
            f"{where}: with {kind}, CLASS does not read the amplitude and the tilt that a fit "
            'samples. Pass both on, as in `custom2: "{A_s}"` and `custom3: "{n_s}"`, which '
            "external_Pk gives to its `command` as arguments."
        )


def _validate_neutrinos(inputs: ClassSettings, extensions: Collection[str], where: str) -> None:
    """Refuse `inputs`, at `where`, if with `extensions` they leave a neutrino density open."""
    active = drop_unset(inputs)
    if not active.keys() & MASSIVE_NEUTRINO_KEYS or active.get("N_ncdm") == 0:
        return
    if not inputs.keys() & {"m_ncdm", "Omega_ncdm", "omega_ncdm"}:
        raise InputError(
            f"{where}: a model that sets any part of the neutrinos gets no default mass. Add "
            "`m_ncdm`, in eV for each species."
        )
    temperatures = parse_numbers(active.get("T_ncdm", STANDARD_T_NCDM))
    masses = parse_numbers(active.get("m_ncdm", 0))
    degeneracies = (
        parse_numbers(active["deg_ncdm"]) if "deg_ncdm" in active else [1.0] * len(masses)
    )
    are_standard = (
        all(abs(temperature / STANDARD_T_NCDM - 1) < 0.005 for temperature in temperatures)
        and sum(degeneracies) <= 3
        and not ("m_ncdm" in active and active.keys() & {"Omega_ncdm", "omega_ncdm"})
        and not active.keys() & {"ksi_ncdm", "use_ncdm_psd_files"}
    )
    if not (are_standard or active.keys() & MASSLESS_NEUTRINO_KEYS or "N_eff" in extensions):
        raise InputError(
            f"{where}: its ncdm species are not the standard neutrinos, so the number of massless "
            "ones does not follow. Add `N_ur` to `class_settings`, or give the total as N_eff "
            "under `priors`."
        )
