"""Opening a user's text file, and recognizing numbers in it."""

import gzip
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from cosmotension.exceptions import InputError

_NUMBER = re.compile(r"(?ai)[+-]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[+-]?\d+)?|nan|inf)")
COMMENT_MARK = r"#(?!N/A|[A-Z/0]+[!?])"  # not a spreadsheet's #N/A or #DIV/0!


def is_number(field: str) -> bool:
    """Return whether `field` is a number, with either decimal mark."""
    return _NUMBER.fullmatch(field) is not None


def normalize_text(text: str) -> str:
    """Return `text` in NFC form, with ASCII for Unicode minus signs and no-break spaces."""
    return unicodedata.normalize("NFC", text).replace("\u2212", "-").replace("\u00a0", " ")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Yield the file as UTF-8 text, decompressed if it ends in `.gz`. Failures are InputErrors."""
    encoding_error = InputError(
        f"{path} is not UTF-8 text: it is binary, or has another encoding. Save it as plain text "
        "or 'CSV UTF-8'. A FITS or NumPy file needs its suffix, such as .fits or .npy."
    )
    opener: Any = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            if "\0" in file.read(1024):
                raise encoding_error
            file.seek(0)
            yield file
    except UnicodeDecodeError:
        raise encoding_error from None
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise InputError(f"{path} is not a complete gzip file. Copy it again.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
