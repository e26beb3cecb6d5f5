"""The built-in BAO data sets."""


def test_desi_dr1_has_one_tracer_per_redshift(load_public_dataset):
    table = load_public_dataset("desi_dr1").table
    assert list(table.groupby("tracer", sort=False).size()) == [1, 2, 2, 2, 2, 1, 2]
    assert list(table["name"].tail(3)) == ["QSO DV/rd", "Lya DM/rd", "Lya DH/rd"]
