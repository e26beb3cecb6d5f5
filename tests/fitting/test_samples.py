"""Stored samples, and the typed record of their summary."""

import json

import numpy as np
import pandas as pd
import pytest

import cosmotension as ct
from cosmotension.fitting.check_results import ChainCheck, FitChecks, FixedOffset, FreeOffset
from cosmotension.fitting.samples import (
    PosteriorSamples,
    summarize_parameters,
    to_parameter_summaries,
)
from cosmotension.fitting.storage import save_fit
from cosmotension.fitting.summary import FitSummary, PriorEdges
from linear import LineProblem


def create_imported_chain(samples, constrained):
    summary = FitSummary(
        data="chain",
        model="lcdm",
        parameters=to_parameter_summaries(summarize_parameters(samples, np.nan)),
        prior_edges=PriorEdges(best_fit=[], posterior=[]),
        constrained=constrained,
        compare=[],
        ess=len(samples),
        sampler="getdist",
        checks=FitChecks(chain=ChainCheck(unused=["A_extra"])),
    )
    return PosteriorSamples.from_summary(summary, samples)


@pytest.fixture(scope="module")
def offset_fit():
    """A fit with a free and a fixed offset."""
    offsets = {
        "free": {"select": "batch == 0", "prior": {"normal": (0, 1)}},
        "fixed": {"select": "batch == 1", "prior": 0.1},
    }
    dataset = LineProblem.simulate(0).to_dataset().with_offsets(offsets)
    return ct.fit(dataset, effective_samples=300)


@pytest.mark.parametrize("relative_width", [1, 1e-2, 1e-5])
@pytest.mark.parametrize("mean", [0, -19.3, 2e-9, 1e6])
def test_stored_chain_resolves_its_narrowest_direction(tmp_path, mean, relative_width):
    common, residual = np.random.default_rng(0).normal(size=(2, 2000)) * (abs(mean) or 1) / 100
    columns = {"a": mean + common, "b": mean + common + relative_width * residual, "c": 0.1}
    samples = pd.DataFrame(columns)
    create_imported_chain(samples, ["a", "b"]).save(tmp_path)
    loaded = PosteriorSamples.load(tmp_path).samples
    expected, actual = samples["b"] - samples["a"], loaded["b"] - loaded["a"]
    assert (actual - expected).abs().max() < 2e-5 * expected.std()
    assert (loaded["c"] == 0.1).all()


def test_chain_without_data_omits_the_keys_that_need_a_likelihood():
    chain = create_imported_chain(pd.DataFrame({"h": [0.6, 0.7, 0.8]}), ["h"])
    assert not {"ln_z", "chi2", "solver", "prior_distributions"} & set(chain.summary)
    assert chain.summary["checks"] == {"chain": {"unused": ["A_extra"]}}
    assert not chain.typed_summary.has_likelihood
    assert np.isnan(chain.typed_summary.ln_z)


def test_stored_summary_parses_to_the_original_record(offset_fit, tmp_path):
    save_fit(offset_fit, tmp_path, {"provenance": {"seed": 1}})
    loaded = PosteriorSamples.load(tmp_path)
    assert loaded.typed_summary == offset_fit.typed_summary
    offset_types = {
        offset.name: type(offset) for offset in loaded.typed_summary.checks.named_offsets
    }
    assert offset_types == {"free": FreeOffset, "fixed": FixedOffset}
    assert loaded.summary["provenance"] == {"seed": 1}


def test_summary_of_format_1_gets_uniform_priors_and_no_95_percent_interval(offset_fit, tmp_path):
    save_fit(offset_fit, tmp_path)
    path = tmp_path / "summary.json"
    summary = json.loads(path.read_text()) | {"format_version": 1, "checks": {}}
    for key in ("prior_distributions", "fixed", "pressed", "blocks", "optima", "solver"):
        del summary[key]
    for row in summary["parameters"].values():
        del row["lower_95"], row["upper_95"], row["limit"]
    path.write_text(json.dumps(summary))
    loaded = PosteriorSamples.load(tmp_path)
    assert loaded.priors["intercept"] == [-20, 20]
    assert np.isnan(loaded.typed_summary.parameters["gradient"].upper_95)
    assert loaded.typed_summary.ln_z == offset_fit.ln_z
