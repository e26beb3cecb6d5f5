"""CosmoSIS's two-point FITS format: case, units, bin edges, sizes and the choice of n(z)."""

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits

import shear_files as survey
from cosmotension import own_data
from cosmotension.planning.datasets import DatasetRegistry
from data.advice import follow_advice, get_error, parse_advice

pytestmark = pytest.mark.integration

DISTRIBUTION = np.column_stack([survey.Z, *map(survey.compute_source_density, (1, 2, 3))])


@pytest.fixture
def write_edited_fits(tmp_path):
    def write_file(*edits, **options):
        def apply_edits(hdus):
            for edit in edits:
                edit(hdus)

        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.fits"
        return survey.write_fits(path, edit=apply_edits, **options)

    return write_file


@pytest.fixture(scope="module")
def expected_chi2(tmp_path_factory):
    path = survey.write_fits(tmp_path_factory.mktemp("reference") / "reference.fits")
    return pytest.approx(compute_chi2(path), rel=1e-6)


def compute_chi2(path, **keys):
    return survey.compute_chi2(own_data("mine", "shear", path, **keys))


def delete_columns(*names, extensions=("xip", "xim")):
    def edit(hdus):
        for extension in extensions:
            columns = [column for column in hdus[extension].columns if column.name not in names]
            hdus[extension] = fits.BinTableHDU.from_columns(columns, hdus[extension].header)

    return edit


def set_unit(unit, names=("ANG", "ANGLEMIN", "ANGLEMAX"), factor=1):
    def edit(hdus):
        for extension in ("xip", "xim"):
            for name in names:
                hdus[extension].columns[name].unit = unit
                hdus[extension].data[name] *= factor

    return edit


def scale_data(factor, covariance_factor):
    def edit(hdus):
        hdus["COVMAT"].data *= covariance_factor
        for extension in ("xip", "xim"):
            hdus[extension].data["VALUE"] *= factor

    return edit


def add_distribution(name, matrix):
    def edit(hdus):
        names = ["Z_MID", *(f"BIN{number}" for number in range(1, matrix.shape[1]))]
        columns = [fits.Column(n, "D", array=x) for n, x in zip(names, matrix.T, strict=True)]
        hdus.append(fits.BinTableHDU.from_columns(columns, name=name))

    return edit


def convert_to_lower_case(hdus):
    for hdu in (hdus[name] for name in ("xip", "xim", "nz_source")):
        for name in hdu.columns.names:
            hdu.columns.change_name(name, name.lower())
        for keyword in hdu.header["QUANT*"]:
            hdu.header[keyword] = hdu.header[keyword].lower()


def delete_distribution(hdus):
    del hdus["nz_source"]


delete_edges = delete_columns("ANGLEMIN", "ANGLEMAX")


@pytest.mark.parametrize(
    "edit",
    [
        convert_to_lower_case,
        set_unit("ARCMIN"),
        set_unit("Degrees", factor=1 / 60),
        set_unit("radians", factor=np.pi / 10_800),
        set_unit("arc-seconds", factor=60),
        set_unit("", ("ANGLEMIN", "ANGLEMAX")),
        set_unit("deg", ("ANGLEMAX",), 1 / 60),
        delete_columns("ANG"),
    ],
)
def test_spelling_and_units_do_not_change_the_result(write_edited_fits, expected_chi2, edit):
    assert compute_chi2(write_edited_fits(edit)) == expected_chi2


@pytest.mark.parametrize("unit", ["", "Mpc", "arcmin"])
def test_theta_unit_replaces_a_missing_or_wrong_unit(write_edited_fits, expected_chi2, unit):
    path = write_edited_fits(set_unit(unit, factor=1 / 60))
    assert "`theta_unit`" in get_error("shear", path)
    assert compute_chi2(path, theta_unit="deg") == expected_chi2


def test_wide_bins_without_edges_get_advice_that_restores_them(write_edited_fits, expected_chi2):
    path = write_edited_fits(delete_edges)
    logarithmic, samples = parse_advice(get_error("shear", path))
    assert logarithmic == {"theta_edges": {"from": 3, "to": 200, "bins": 6}}
    assert compute_chi2(path, **logarithmic) == expected_chi2
    assert compute_chi2(path, **samples) == pytest.approx(
        compute_chi2(write_edited_fits(with_edges=False))
    )
    assert compute_chi2(path, **samples) != expected_chi2
    by_statistic = {"xip": survey.EDGES, "xim": list(survey.EDGES)}
    assert compute_chi2(path, theta_edges=by_statistic) == expected_chi2


def test_narrow_bins_without_edges_load_and_the_verdict_says_so(write_edited_fits):
    def compress_angles(hdus):
        for extension in ("xip", "xim"):
            hdus[extension].data["ANG"] **= 0.3

    dataset = own_data("mine", "shear", write_edited_fits(delete_edges, compress_angles))
    assert "no bin edges" in dataset.blocks[0].caveat


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ({"from": 3, "to": 200, "bins": 12}, "not near its middle"),
        ({"from": 3, "to": 200, "bins": 3}, "shares it with another angle"),
        (list(survey.EDGES / 60), "not near its middle"),
        ({"from": 0, "to": 200, "bins": 6}, "above 0"),
        ({"from": 3, "to": 200, "bins": 10**9}, "up to 1000 bins"),
        ([200, 3], "ascending"),
        ("log", "ascending"),
    ],
)
def test_edges_that_cannot_be_those_of_the_points_are_refused(write_edited_fits, edges, message):
    assert message in get_error("shear", write_edited_fits(delete_edges), theta_edges=edges)


@pytest.mark.parametrize("names", [("ANGLEMIN",), ("ANGLEMAX",), ("ANGLEMIN", "ANGLEMAX")])
def test_edges_of_zero_are_refused_and_can_be_replaced(write_edited_fits, expected_chi2, names):
    path = write_edited_fits(set_unit("arcmin", names, factor=0))
    assert "`theta_edges`" in get_error("shear", path)
    assert compute_chi2(path, theta_edges=survey.EDGES) == expected_chi2


def test_a_point_out_of_range_can_be_cut(write_edited_fits):
    def move_first_point(hdus):
        for name in ("ANG", "ANGLEMIN"):
            hdus["xim"].data[name][0] = 0

    path = write_edited_fits(move_first_point)
    assert "`scale_cuts`" in get_error("shear", path)
    assert np.isfinite(compute_chi2(path, scale_cuts={"xim": [1, 300]}))


@pytest.mark.parametrize("extension", ["xip", "xim"])
def test_points_removed_without_their_covariance_are_refused(write_edited_fits, extension):
    def remove_rows(hdus):
        hdus[extension].data = hdus[extension].data[2:]

    assert "has 34 rows, but STRT_n" in get_error("shear", write_edited_fits(remove_rows))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (scale_data(1e4, 1e8), "without a factor such as θ or 10⁴"),
        (scale_data(1, 1e24), "not its inverse"),
        (scale_data(1, 0), "variance of"),
        (delete_columns("ANGLEMAX"), "only one of ANGLEMIN and ANGLEMAX"),
        (delete_columns("VALUE"), "no column VALUE"),
    ],
)
def test_impossible_content_is_refused_with_its_cause(write_edited_fits, edit, message):
    assert message in get_error("shear", write_edited_fits(edit))


def test_a_slightly_asymmetric_covariance_is_averaged(write_edited_fits):
    def write_perturbed_fits(lower, upper):
        def edit(hdus):
            hdus["COVMAT"].data[9, 4] += lower * 1e-12
            hdus["COVMAT"].data[4, 9] += upper * 1e-12

        return write_edited_fits(edit)

    assert compute_chi2(write_perturbed_fits(0.02, 0)) == pytest.approx(
        compute_chi2(write_perturbed_fits(0.01, 0.01))
    )
    assert "not symmetric" in get_error("shear", write_perturbed_fits(0.3, 0))


def test_the_distribution_may_come_from_any_other_source(
    write_edited_fits, expected_chi2, tmp_path
):
    path, step = write_edited_fits(delete_distribution), survey.Z[1] - survey.Z[0]
    assert "Set `nz`" in get_error("shear", path)
    np.savetxt(tmp_path / "bare.txt", DISTRIBUTION[::-1])
    columns = {f"BIN{n}": survey.compute_source_density(n) for n in (3, 1, 2)}
    columns |= {"Z_LOW": survey.Z - step / 2, "Z_HIGH": survey.Z + step / 2}
    pd.DataFrame(columns).to_csv(tmp_path / "edges.csv", index=False)
    by_bin = [tmp_path / f"bin{n}.txt" for n in (1, 2, 3)]
    for number, file in enumerate(by_bin, start=1):
        histogram = np.column_stack([survey.Z - step / 2, survey.compute_source_density(number)])
        np.savetxt(file, histogram, header="# binstart, density")
    tracers_only = survey.create_sacc_with_sources()[0]
    tracers_only.save_fits(str(tmp_path / "tracers.fits"))
    files = ["bare.txt", "edges.csv", "tracers.fits"]
    sources = [DISTRIBUTION, write_edited_fits(), survey.write_sacc(tmp_path / "s.sacc"), by_bin]
    for source in (*sources, *(tmp_path / name for name in files)):
        assert compute_chi2(path, nz=source) == expected_chi2


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (DISTRIBUTION[:, :3], "bins from 1 to 2"),
        (DISTRIBUTION[:, [0, 1, 2, 3, 3]], "3 redshift bins, and the chosen n(z) has 4"),
        (DISTRIBUTION[:, [0, 0, 1, 2]], "rises in every row"),
    ],
)
def test_a_distribution_with_other_columns_is_refused(write_edited_fits, matrix, message):
    assert message in get_error("shear", write_edited_fits(delete_distribution), nz=matrix)


def test_sources_selects_any_distribution_of_the_sources(write_edited_fits, expected_chi2):
    shifted = np.column_stack(
        [survey.Z, *(survey.compute_source_density(n, 0.1) for n in (1, 2, 3))]
    )

    def declare_lenses(hdus):
        hdus["wtheta"].header.update(KERNEL_1="nz_lens", KERNEL_2="nz_lens")

    additions = [add_distribution(name, shifted) for name in ("nz_other", "nz_lens")]
    path = write_edited_fits(*additions, declare_lenses)
    assert compute_chi2(path) == expected_chi2
    assert compute_chi2(path, sources="NZ_Other") == compute_chi2(path, nz=shifted) != expected_chi2
    assert "lenses" in get_error("shear", path, sources="nz_lens")


def test_cosebis_get_advice_that_loads_them(write_edited_fits):
    def convert_to_cosebis(hdus):
        hdus["xip"].header.update(EXTNAME="En", QUANT1="GEF", QUANT2="GBF")
        hdus["En"].data["ANG"] = 1 + np.arange(36) % 6
        hdus["COVMAT"].header["NAME_1"] = "En"

    assert follow_advice("shear", write_edited_fits(convert_to_cosebis)).table["mode"].max() == 6


def test_every_file_under_nz_is_checksummed(write_edited_fits, tmp_path):
    files = [str(tmp_path / f"{number}.txt") for number in range(3)]
    for file in files:
        np.savetxt(file, DISTRIBUTION[:, :2])
    for nz in (files[0], files):
        entry = {"observable": "shear", "table": str(write_edited_fits()), "nz": nz}
        checksums = DatasetRegistry({"mine": entry}).specs["mine"].file_checksums
        assert set(checksums) == {entry["table"], *np.atleast_1d(nz)}
