"""Measure the selected rows, and print them as a Markdown table."""

import argparse
import sys

from benchmarks.row import MissingRequirementError, measure_row
from benchmarks.rows import ROWS
from benchmarks.table import HEADER, format_result


def main() -> None:
    rows = {row.name: row for row in ROWS}
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", choices=rows, help="default: every row")
    parser.add_argument("--repeats", type=int, help="runs of each side; default: the row's own")
    options = parser.parse_args()
    if options.repeats is not None and options.repeats < 1:
        parser.error(f"--repeats is {options.repeats}, but must be at least 1")

    print(HEADER, flush=True)
    for name in options.names or rows:
        try:
            print(format_result(measure_row(rows[name], options.repeats)), flush=True)
        except MissingRequirementError as error:
            print(f"Skipped {name}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
