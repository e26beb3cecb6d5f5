"""The suggestions in errors about unknown names."""

from cosmotension.exceptions import build_unknown_name_error


def test_a_fractional_density_is_distinguished_from_the_physical_density():
    names = ["Omega_m", "omega_m", "omega_b"]
    assert "by h²" in str(build_unknown_name_error("parameter", "Omega_b", names))
    assert "mean 'Omega_m'" in str(build_unknown_name_error("parameter", "Omega_M", names))
    assert "mean 'omega_m'" in str(build_unknown_name_error("parameter", "omega_M", names))
