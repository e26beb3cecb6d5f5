"""Row filters such as `z > 0.05 and survey in [10, 15]`, interpreted without running any code."""

import ast
import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.columns import find_column, match_columns
from cosmotension.exceptions import InputError, build_unknown_name_error

_ARITHMETIC_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_COMPARISON_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS = {"abs": np.abs, "sqrt": np.sqrt, "log10": np.log10}
# Keywords have a lower precedence than comparisons, so `z > 0.1 & z < 1` needs no parentheses.
_KEYWORD_BY_SYMBOL = {"&": "and", "&&": "and", "|": "or", "||": "or", "~": "not"}
_TRANSLATED_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|&&?|\|\|?|~|\b(?:AND|OR|NOT|IN)\b""")
_EXAMPLE = "Write a condition such as: z > 0.05 and survey in [10, 15]"
_MAX_EXPRESSION_LENGTH = 80  # characters of an expression that an error message repeats
_MAX_HINT_LENGTH = 300  # characters of a message that lists columns or labels


def evaluate_row_filter(table: pd.DataFrame, expression: str) -> Array:
    """Return a boolean mask of the rows that satisfy `expression`. At least one row must."""
    where = f'select "{_truncate_text(expression)}"'
    try:
        source, quoted_columns = _translate_to_python(expression)
        tree = ast.parse(source, mode="eval")
        with np.errstate(all="ignore"):
            mask = _FilterEvaluator(table, quoted_columns).evaluate_condition(tree.body)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except SyntaxError, ValueError, OverflowError, RecursionError, MemoryError:
        hint = "Test equality with ==." if re.search(r"[^<>=!]=[^=]", expression) else _EXAMPLE
        raise InputError(f"{where} cannot be read. {hint}") from None
    if not mask.any():
        raise InputError(f"{where} leaves none of the {len(table)} rows. Loosen it.")
    return np.broadcast_to(mask, len(table)).copy()


def _truncate_text(text: object, limit: int = _MAX_EXPRESSION_LENGTH) -> str:
    """Return `text` on one line, with its middle replaced by an ellipsis if it exceeds `limit`."""
    line = " ".join(str(text).split())
    return line if len(line) <= limit else f"{line[: limit // 2]} … {line[-limit // 2 :]}"


def _translate_to_python(expression: str) -> tuple[str, dict[str, str]]:
    """Return `expression` in Python's syntax, and the backquoted column of each placeholder."""
    quoted_columns: dict[str, str] = {}

    def translate_token(match: re.Match[str]) -> str:
        token = match[0]
        if token[0] in "'\"":
            return token
        if token[0] == "`":
            placeholder = f"_quoted_column_{len(quoted_columns)}"
            quoted_columns[placeholder] = token[1:-1]
            return f" {placeholder} "
        return f" {_KEYWORD_BY_SYMBOL.get(token, token.lower())} "

    return _TRANSLATED_TOKEN.sub(
        translate_token, expression.replace("\n", " ")
    ).strip(), quoted_columns


def _is_text(values: Array) -> bool:
    return values.dtype.kind == "U"


class _FilterEvaluator:
    """Evaluates an allowlist of AST nodes on the columns of a table."""

    def __init__(self, table: pd.DataFrame, quoted_columns: dict[str, str]) -> None:
        self.table = table
        self.quoted_columns = quoted_columns

    def evaluate_condition(self, node: ast.expr) -> Array:
        values = self.evaluate_node(node)
        if _is_text(values) or not np.isin(values, (0, 1)).all():
            raise InputError(f"{self.format_node(node)} is not true or false. {_EXAMPLE}")
        return values.astype(bool)

    def evaluate_numeric(self, node: ast.expr) -> Array:
        values = self.evaluate_node(node)
        if _is_text(values):
            raise InputError(f"{self.format_node(node)} is text, and arithmetic needs numbers.")
        return values.astype(float)

    def evaluate_node(self, node: ast.expr) -> Array:
        match node:
            case ast.Constant(value=str() as text):
                return np.asarray(text)
            case ast.Constant(value=int() | float() as number):
                return np.asarray(number if abs(number) < 2**63 else float(number))
            case ast.Name(id=name):
                return self.get_column(self.quoted_columns.get(name, name))
            case ast.BoolOp(op=op, values=operands):
                combine = np.logical_and if isinstance(op, ast.And) else np.logical_or
                return reduce(combine, map(self.evaluate_condition, operands))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return ~self.evaluate_condition(operand)
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _ARITHMETIC_OPERATORS:
                return _ARITHMETIC_OPERATORS[type(sign)](self.evaluate_numeric(operand))
            case ast.BinOp(left=left, op=operation, right=right) if (
                type(operation) in _ARITHMETIC_OPERATORS
            ):
                return _ARITHMETIC_OPERATORS[type(operation)](
                    self.evaluate_numeric(left), self.evaluate_numeric(right)
                )
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if (
                name in _FUNCTIONS
            ):
                return _FUNCTIONS[name](self.evaluate_numeric(argument))
            case ast.Compare(left=left, ops=ops, comparators=rights):
                comparisons = map(
                    self.evaluate_comparison, [left, *rights[:-1]], ops, rights, strict=True
                )
                return reduce(np.logical_and, comparisons)
        raise InputError(f"{self.format_node(node)} is not allowed in a filter. {_EXAMPLE}")

    def evaluate_comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Array:
        """Return the result of `left` `op` `right`."""
        if isinstance(op, ast.In | ast.NotIn):
            if not isinstance(right, ast.List | ast.Tuple | ast.Set):
                raise InputError("'in' needs a list, as in: survey in [10, 15]")
            mask = np.zeros(len(self.table), dtype=bool)
            for option in right.elts:
                mask |= self.evaluate_comparison(left, ast.Eq(), option)
            return mask if isinstance(op, ast.In) else ~mask
        if type(op) not in _COMPARISON_OPERATORS:
            raise InputError("compare with ==, !=, <, <=, >, >=, in or not in.")
        lhs, rhs = self.evaluate_node(left), self.evaluate_node(right)
        if _is_text(lhs) != _is_text(rhs):
            text, number = (left, right) if _is_text(lhs) else (right, left)
            raise InputError(
                f"it compares text ({self.format_node(text)}) with a number "
                f"({self.format_node(number)}). Put text in quotes, and numbers without."
            )
        # A misspelt label after != would otherwise silently keep every row.
        if (
            isinstance(op, ast.Eq | ast.NotEq)
            and _is_text(lhs)
            and lhs.ndim > rhs.ndim
            and rhs not in lhs
        ):
            error = build_unknown_name_error(
                self.format_node(left), _truncate_text(rhs), np.unique(lhs), "no row matches"
            )
            raise InputError(_truncate_text(error, _MAX_HINT_LENGTH))
        return _COMPARISON_OPERATORS[type(op)](lhs, rhs)

    def get_column(self, name: str) -> Array:
        if not match_columns(self.table, name):
            if name.lower() in ("true", "false"):
                return np.asarray(name.lower() == "true")
            error = build_unknown_name_error("column", _truncate_text(name), self.table.columns)
            raise InputError(f"{_truncate_text(error, _MAX_HINT_LENGTH)} Text needs quotes.")
        column = self.table[find_column(self.table, name)]
        if not pd.api.types.is_numeric_dtype(column):
            return column.to_numpy(dtype=object).astype(str)
        return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()

    def format_node(self, node: ast.expr) -> str:
        source = ast.unparse(node)
        source = re.sub(r"\w+", lambda word: self.quoted_columns.get(word[0], word[0]), source)
        return _truncate_text(source)
