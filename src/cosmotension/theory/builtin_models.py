"""The built-in models, by name. This module does not import NumPy."""

from collections.abc import Mapping

from cosmotension.theory.model import Model

MODELS: Mapping[str, Model] = {
    model.name: model
    for model in (
        Model("lcdm", label="ΛCDM"),
        Model("wcdm", ("w0",), label="wCDM"),
        Model("w0wa", ("w0", "wa"), label="w0waCDM"),
        Model("ocdm", ("Omega_k",), label="curved ΛCDM"),
        Model("neff", ("N_eff",), label="ΛCDM + N_eff"),
        Model("mnu", ("m_nu_sum",), label="ΛCDM + Σm_ν"),
        Model("running", ("alpha_s",), label="ΛCDM + running"),
        Model(
            "electron_mass",
            label="varying electron mass",
            class_settings={"varying_fundamental_constants": "instantaneous"},
            class_parameters={"varying_me": (0.95, 1.05)},
            nested_at={"varying_me": 1},
        ),
        Model(
            "dark_radiation",
            label="self-interacting dark radiation",
            class_settings={"idr_nature": "fluid"},
            class_parameters={"N_idr": (0, 2)},
            nested_at={"N_idr": 0},
        ),
    )
}
