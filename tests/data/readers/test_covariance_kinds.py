"""A matrix that is not the total covariance is refused, or converted once a key says what it is."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cosmotension.data.readers import read_covariance, read_measurements
from cosmotension.exceptions import InputError
from cosmotension.probes.constraints.table_spec import ConstraintTableSpec
from cosmotension.probes.supernovae.table_spec import SupernovaTableSpec


def simulate_survey(seed=0, size=24, error=0.1, systematic=0.5, length=8):
    """Return a table with statistical errors, and the covariance of its systematics."""
    rng, z = np.random.default_rng(seed), np.geomspace(0.03, 1.2, size)
    errors = error * rng.uniform(0.6, 1.6, size)
    lag = np.abs(np.subtract.outer(range(size), range(size)))
    table = pd.DataFrame({"z": z, "value": 43.6 + 5.3 * np.log10(z), "error": errors})
    return table, (systematic * error) ** 2 * np.exp(-lag / length)


def read_total_covariance(table, matrix, **keys):
    return read_measurements(SupernovaTableSpec(), table, matrix, **keys)[1]


TABLE, SYSTEMATICS = simulate_survey()
TOTAL = SYSTEMATICS + np.diag(TABLE["error"] ** 2)
EXACT = TABLE.assign(error=np.sqrt(np.diag(TOTAL)))
CORRELATION = TOTAL / np.outer(EXACT["error"], EXACT["error"])
ORDER = np.random.default_rng(1).permutation(len(TABLE))
SHUFFLED = TOTAL[np.ix_(ORDER, ORDER)]


@pytest.mark.parametrize(
    ("table", "matrix", "keys"),
    [
        (TABLE, SYSTEMATICS, {"covariance_is": "systematics"}),
        (TABLE, np.linalg.inv(TOTAL), {"covariance_is": "inverse"}),
        (TABLE.drop(columns="error"), np.linalg.inv(TOTAL), {"covariance_is": "inverse"}),
        (EXACT, CORRELATION, {"covariance_is": "correlation"}),
        (EXACT, SHUFFLED, {"covariance_order": ORDER + 1}),
        (TABLE, SHUFFLED, {"covariance_order": [str(row + 1) for row in ORDER]}),
        (TABLE.assign(index=np.argsort(ORDER)), SHUFFLED, {"covariance_order": "Index"}),
    ],
)
@pytest.mark.parametrize("in_files", [False, True])
def test_each_kind_is_refused_without_its_key_and_converted_with_it(
    tmp_path, table, matrix, keys, in_files
):
    if in_files:
        table.to_csv(tmp_path / "table.csv", index=False)
        np.savetxt(tmp_path / "matrix.txt", matrix)
        table, matrix = tmp_path / "table.csv", tmp_path / "matrix.txt"
    ((key, value),) = keys.items()
    with pytest.raises(InputError, match=f"{key}: {value}" if key == "covariance_is" else key):
        read_total_covariance(table, matrix)
    assert read_total_covariance(table, matrix, **keys) == pytest.approx(TOTAL)


@pytest.mark.integration
@given(
    seed=st.integers(0, 1000),
    size=st.sampled_from([1, 2, 5, 40, 700]),
    error=st.sampled_from([0.02, 0.15]),
    systematic=st.sampled_from([0, 0.3, 1, 3]),
    length=st.sampled_from([2, 1000]),
    decimals=st.sampled_from([2, 3, 16]),
)
def test_a_total_at_or_above_the_tables_rounded_errors_loads(decimals, **design):
    table, systematics = simulate_survey(**design)
    total = systematics + np.diag(table["error"] ** 2)
    if design["size"] < 5:  # one or two numbers do not show how they were rounded
        decimals += 1
    for errors in (table["error"], np.sqrt(np.diag(total))):
        assert np.array_equal(
            read_total_covariance(table.assign(error=errors.round(decimals)), total), total
        )


@pytest.mark.parametrize(("systematic", "length"), [(0.3, 0.1), (0.8, 0.1), (1, 30), (2, 100)])
def test_systematics_are_found_whether_small_or_strongly_correlated(systematic, length):
    table, systematics = simulate_survey(systematic=systematic, length=length)
    with pytest.raises(InputError, match="covariance_is: systematics"):
        read_total_covariance(table, systematics)
    assert np.array_equal(
        read_total_covariance(table, systematics, covariance_is="total"), systematics
    )


def test_an_unmapped_error_column_is_still_checked_against_the_covariance():
    table = TABLE.rename(columns={"value": "m", "error": "m_err"})
    with pytest.raises(InputError, match="'m_err', so it seems to hold systematics"):
        read_total_covariance(table, SYSTEMATICS, columns={"value": "m"})


@pytest.mark.parametrize(
    ("table", "matrix", "keys", "message"),
    [
        (EXACT, TOTAL, {"covariance_is": "systematics"}, "count twice"),
        (TABLE, TOTAL, {"covariance_is": "inverse"}, "without being inverted"),
        (TABLE, TOTAL, {"covariance_is": "correlation"}, "1 on its diagonal"),
        (EXACT, SHUFFLED, {"covariance_is": "total"}, "covariance_order"),
        (EXACT, SHUFFLED, {"covariance_order": list(ORDER)}, "number from 1"),
        (EXACT.drop(columns="error"), CORRELATION, {}, "covariance_is: correlation"),
        (TABLE, TABLE["error"].to_numpy() * 10, {}, "Check their units"),
        (TABLE, 0 * TOTAL, {}, "row 1: the variance .* `covariance_is: systematics`"),
    ],
)
def test_a_key_that_the_matrix_contradicts_is_refused(table, matrix, keys, message):
    with pytest.raises(InputError, match=message):
        read_total_covariance(table, matrix, **keys)


def test_labels_on_a_matrix_give_its_order(tmp_path):
    table = pd.DataFrame({"parameter": ["Omega_m", "H0"], "value": [0.3, 70]})
    matrix = pd.DataFrame([[4, -0.01], [-0.01, 1e-4]], columns=["H0", "Omega_m"])
    np.savetxt(tmp_path / "covmat", matrix, header="H0 Omega_m")
    for source in (matrix, tmp_path / "covmat"):
        assert list(read_measurements(ConstraintTableSpec(), table, source)[0]["error"]) == [
            0.01,
            2,
        ]


def test_a_file_may_start_with_its_shape_or_be_snanas_archive(tmp_path):
    np.savetxt(tmp_path / "c.txt", TOTAL, header="24 24", comments="")
    np.savez(tmp_path / "c.npz", nsn=[24], cov=TOTAL[np.triu_indices(24)])
    for name in ("c.txt", "c.npz"):
        assert read_covariance(tmp_path / name, 24) == pytest.approx(TOTAL)


@pytest.mark.integration
def test_pantheon_plus_loads_although_its_errors_exceed_the_diagonal(
    load_public_dataset, locate_public_file
):
    covariance = load_public_dataset("pantheon_plus").blocks[0].source_covariance
    file = locate_public_file("pantheon_plus/Pantheon+SH0ES.dat")
    columns = {"value": "m_b_corr", "error": "m_b_corr_err_DIAG"}
    assert np.array_equal(read_total_covariance(file, covariance, columns=columns), covariance)
    with pytest.raises(InputError, match="covariance_order"):
        read_total_covariance(file, covariance[::-1, ::-1], columns=columns)
