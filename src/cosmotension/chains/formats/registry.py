"""The chain formats, and how a file of each is recognized. This module must not import NumPy."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MONTEPYTHON_NESTED_STEMS = ("chain_NS__accepted", "chain_PC__accepted")  # MultiNest and PolyChord
_COBAYA_OPTIMUM_SUFFIXES = (".minimum", ".bestfit")


@dataclass(frozen=True)
class FileHeader:
    """A file that may be a chain: its `path`, and its leading comment `lines`."""

    path: Path
    lines: tuple[str, ...]

    @property
    def stem(self) -> str:
        return get_file_stem(self.path)

    @property
    def root(self) -> str:
        """The stem without a chain number, such as `.1` or `_1`."""
        numbered = re.fullmatch(r"(.+)[._]\d+", self.stem)
        return numbered[1] if numbered else self.stem

    @property
    def columns(self) -> list[str]:
        """The words of the first comment line."""
        return self.lines[0].lstrip("#").split() if self.lines else []

    def has_sibling(self, name: str) -> bool:
        return self.path.with_name(name).is_file()


@dataclass(frozen=True)
class RunKey:
    """What all chain files of one run share: the `root` of their names, and any `settings`."""

    root: str
    settings: str = ""


@dataclass(frozen=True)
class ChainFormat:
    """One sampler's file format.

    name: The `sampler` in the summary of an imported chain.
    identify_run: Returns the key of a file's run, or None if the file is not in this format.
    metadata_files: The names of the files beside the chain that describe it, if they exist.
        `{root}` stands for the root of the run's key.
    reader: The "module:function" that converts `RunFiles` to a `RawChain`. It needs NumPy, so it
        is imported only when a chain is read.
    """

    name: str
    identify_run: Callable[[FileHeader], RunKey | None]
    metadata_files: tuple[str, ...]
    reader: str


def get_file_stem(path: Path) -> str:
    """Return the file's name without its extension, and without any `.gz` after that."""
    return Path(path.name.removesuffix(".gz")).stem


def _identify_cosmosis_run(header: FileHeader) -> RunKey | None:
    if not any(re.fullmatch(r"\w+--\w+", column) for column in header.columns):
        return None
    # Numbered files are often separate runs, which only their settings distinguish.
    settings = [line for line in header.lines if line.startswith("## ")]
    signature = "".join([header.lines[0], *settings]) if settings else header.path.name
    return RunKey(header.root, signature)


def _identify_montepython_run(header: FileHeader) -> RunKey | None:
    if not header.has_sibling("log.param"):
        return None
    if header.stem in MONTEPYTHON_NESTED_STEMS:
        return RunKey(header.stem)
    # All Markov chains in one directory belong to one run, whatever their dates.
    return RunKey("") if re.search(r"__\d+$", header.stem) else None


def _identify_cobaya_run(header: FileHeader) -> RunKey | None:
    if _is_optimum_file(header) or header.columns[:2] != ["weight", "minuslogpost"]:
        return None
    return RunKey(header.stem if header.has_sibling(f"{header.stem}.updated.yaml") else header.root)


def _identify_getdist_run(header: FileHeader) -> RunKey | None:
    if _is_optimum_file(header):
        return None
    for root in (header.stem, header.root):
        if header.has_sibling(f"{root}.paramnames"):
            return RunKey(root)
    return None


def _is_optimum_file(header: FileHeader) -> bool:
    return header.stem.endswith(_COBAYA_OPTIMUM_SUFFIXES)


# The first format that recognizes a file reads it. Other samplers also write GetDist's
# .paramnames, so that format is last.
CHAIN_FORMATS = (
    ChainFormat(
        name="cosmosis",
        identify_run=_identify_cosmosis_run,
        metadata_files=(),
        reader="cosmotension.chains.formats.cosmosis:read_cosmosis_run",
    ),
    ChainFormat(
        name="montepython",
        identify_run=_identify_montepython_run,
        metadata_files=("log.param",),
        reader="cosmotension.chains.formats.montepython:read_montepython_run",
    ),
    ChainFormat(
        name="cobaya",
        identify_run=_identify_cobaya_run,
        metadata_files=("{root}.updated.yaml",),
        reader="cosmotension.chains.formats.cobaya:read_cobaya_run",
    ),
    ChainFormat(
        name="getdist",
        identify_run=_identify_getdist_run,
        metadata_files=("{root}.paramnames", "{root}.ranges", "{root}.properties.ini"),
        reader="cosmotension.chains.formats.getdist:read_getdist_run",
    ),
)
