"""The prediction of a data set through its linear model."""

from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory

THEORY = Theory(MODELS["lcdm"])


def predict_first_block(dataset, theory=THEORY, **values):
    block, cosmology = dataset.blocks[0], theory.create_cosmology(values)
    return block.observable.build_linear_model(block.table, cosmology)(cosmology)[0]
