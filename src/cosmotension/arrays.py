"""Array types shared by the whole package."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
