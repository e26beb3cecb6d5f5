"""Results as lines of a Markdown table."""

from benchmarks.row import Result

HEADER = (
    "| Row | Work | CPU-s | Peer | CPU-s | Ratio | Target | Result |\n"
    "|---|---|--:|---|--:|--:|--:|---|"
)


def format_result(result: Result) -> str:
    row, peer_detail = result.row, result.peer_costs[0].detail
    cells = [
        f"`{row.name}`",
        row.work,
        format_number(result.work_seconds),
        f"{row.peer}: {peer_detail}" if peer_detail else row.peer,
        format_number(result.peer_seconds),
        f"{format_number(result.ratio)}×",
        f"{format_number(row.target)}×",
        "met" if result.ratio >= row.target else "**missed**",
    ]
    return f"| {' | '.join(cells)} |"


def format_number(value: float) -> str:
    """Round to three significant digits, or to two below 10."""
    return f"{float(f'{value:.{2 if value < 10 else 3}g}'):,.10g}"
