"""SymPy expressions as functions in base R, which work in logarithms so that nothing overflows."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import sympy
from sympy import Expr

from npi_exact.errors import InputError, short_repr
from npi_exact.symbolic.formulas import Formulas
from npi_exact.symbolic.proportions import Required

_Names: TypeAlias = Mapping[Expr, str]

_RESERVED = (
    "if else repeat while function for in next break TRUE FALSE NULL Inf NaN "
    "NA NA_integer_ NA_real_ NA_character_ NA_complex_"
)
_EXACT_IN_A_DOUBLE = 2**53
_OPERATORS = {sympy.Add: " + ", sympy.Mul: " * ", sympy.And: " & ", sympy.Or: " | "}
_FUNCTIONS = {sympy.Max: "pmax", sympy.Min: "pmin", sympy.Abs: "abs", sympy.Not: "!"}

# Every name here starts with a dot, and no argument's does. Each comes before those that it calls.
_DEFINITIONS = {
    ".value": """function(x) {
    lost <- abs(x$size - x$log) / log(10)
    if (is.finite(x$size) && isTRUE(lost > 4))
      warning("cancellation has cost about ", min(round(lost), 16), " of 16 digits")
    x$sign * exp(x$log)
  }""",
    ".sum": """function(term, first, last, vectorised) {
    .whole(first, last)
    if (last == first - 1) return(.logged(1, -Inf))
    if (last < first) return(.times(.logged(-1, 0), .sum(term, last + 1, first - 1, vectorised)))
    at <- as.numeric(first:last)
    terms <- if (vectorised) list(term(at)) else lapply(at, term)
    x <- lapply(1:3, function(part) rep_len(unlist(lapply(terms, `[[`, part)), length(at)))
    top <- max(x[[3]], -1e300)
    total <- sum(x[[1]] * exp(x[[2]] - top))
    .logged(total, top + log(abs(total)), top + log(sum(exp(x[[3]] - top))))
  }""",
    ".plus": """function(...) Reduce(function(x, y) {
    top <- pmax(x$size, y$size, -1e300)
    total <- x$sign * exp(x$log - top) + y$sign * exp(y$log - top)
    .logged(total, top + log(abs(total)), top + log(exp(x$size - top) + exp(y$size - top)))
  }, list(...))""",
    ".times": """function(...) Reduce(function(x, y) {
    .logged(x$sign * y$sign, x$log + y$log, x$size + y$size)
  }, list(...))""",
    ".power": """function(x, p) {
    power <- p * x$log
    power[p == 0] <- 0
    # A zero that came of cancellation keeps its size.
    size <- ifelse(is.finite(x$size), p * x$size, power)
    kept <- is.finite(power + x$log)
    size[kept] <- (power + x$size - x$log)[kept]
    .logged(x$sign^p, power, size)
  }""",
    ".choose": """function(n, k) {
    .whole(n, k)
    .logged(1 - 2 * (n < 0 & k %% 2 == 1), lchoose(n + (n < 0) * (k - 2 * n - 1), k))
  }""",
    ".factorial": """function(n) {
    .whole(n)
    .logged(1, ifelse(n < 0, Inf, lfactorial(abs(n))))
  }""",
    ".snapped": """function(x, size) {
    # 0.28 * 25 is 7, though in doubles it is a little more. `size` adds the terms without signs.
    ifelse(is.finite(x) & abs(x - round(x)) <= 2 * .Machine$double.eps * size, round(x), x)
  }""",
    ".number": "function(x) .logged(x, log(abs(x)))",
    ".whole": """function(...) {
    if (any(c(...) %% 1 != 0)) stop("binomials, factorials and limits of sums need whole numbers")
  }""",
    ".logged": """function(sign, log, size = log) {
    # `size` is the logarithm that the number would have if no terms had cancelled.
    list(sign = 1 - 2 * (sign < 0), log = log, size = size)
  }""",
}


def to_r(expression: Any) -> str:
    """Write a formula as a function in base R.

    Parameters
    ----------
    expression : sympy.Expr or Formulas
        A formula of this module or a sum of binomials, or a result with one as its `expression`.

    Returns
    -------
    str
        The source of a function of the free symbols, in sorted order, each a single number. A
        name that R does not allow is altered. For `Formulas` it returns ``c(lower =, upper =)``.

    Raises
    ------
    InputError
        If a part of the expression cannot be written.

    Notes
    -----
    Binomials and reversed sums follow SymPy's conventions. The function works in logarithms, and
    warns if terms of opposite signs cancel more than four digits.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, m = sympy.symbols("n m")
    >>> print(npi.symbolic.to_r(npi.symbolic.ordering_probability(n=n, m=m)).splitlines()[-2])
      .value(.power(.choose((m + n), n), (-1)))
    """
    given = getattr(expression, "expression", expression)
    parts = list(given) if isinstance(given, Formulas) else [given]
    parts = [sympy.Integer(part) if type(part) is int else part for part in parts]
    if not all(isinstance(part, Expr) for part in parts):
        raise InputError(f"to_r needs a SymPy expression or Formulas, not {short_repr(given)}")
    names = _argument_names(sympy.Tuple(*parts).free_symbols)
    values = [f".value({_logged(part, names)})" for part in parts]
    body = values[0] if len(values) == 1 else "c(lower = {},\n    upper = {})".format(*values)
    # R's integers overflow at 2^31, so they become doubles.
    lines = [
        *(f"stopifnot(length({x}) == 1); {x} <- as.numeric({x})" for x in names.values()),
        body,
    ]
    # Define only the helpers that are used, by the formula or by a helper that came before.
    for name, definition in _DEFINITIONS.items():
        if any(f"{name}(" in line for line in lines):
            lines.insert(-1, f"{name} <- {definition}")
    return "\n  ".join([f"function({', '.join(names.values())}) {{", *lines]) + "\n}\n"


def _argument_names(symbols: Iterable[Expr]) -> dict[Expr, str]:
    """A distinct and valid R name for each symbol, in the order of the function's arguments."""
    ordered = sorted(symbols, key=lambda x: (x.name, sympy.default_sort_key(x)))
    valid = {
        x: re.sub(r"^(?![A-Za-z])", "x", re.sub(r"[^\w.]", "_", x.name, flags=re.ASCII))
        for x in ordered
    }
    names: dict[Expr, str] = {}
    # Names that are valid as they stand choose first.
    for x in sorted(ordered, key=lambda x: valid[x] != x.name):
        name = valid[x]
        while name in _RESERVED.split() or name in names.values():
            name += "_"
        names[x] = name
    return {x: names[x] for x in ordered}


def _logged(node: Expr, names: _Names) -> str:
    """R code for the sign and the logarithm of an expression."""
    match node:
        case sympy.Rational() if node:
            return f".logged({sympy.sign(node)}, {math.log(abs(node.p)) - math.log(node.q)!r})"
        case sympy.Add() | sympy.Mul() if not _is_linear(node):
            terms = ", ".join(_logged(term, names) for term in node.args)
            return f"{'.plus' if node.is_Add else '.times'}({terms})"
        case sympy.Pow():
            return f".power({_logged(node.base, names)}, {_plain(node.exp, names)})"
        case sympy.binomial() | sympy.factorial() if all(
            x.is_integer is not False for x in node.args
        ):
            name = ".choose" if isinstance(node, sympy.binomial) else ".factorial"
            return f"{name}({', '.join(_plain(x, names) for x in node.args)})"
        case sympy.betainc_regularized() if node.args[2] == 0:
            a, b, _, x = (_plain(x, names) for x in node.args)
            return f".logged(1, stats::pbeta({x}, {a}, {b}, log.p = TRUE))"
        case sympy.Piecewise():
            code = ".logged(1, NaN)"
            for value, condition in reversed(node.args):
                test = "" if condition is sympy.true else _plain(condition, names)
                chosen = _logged(value, names)
                code = f"(if {test} {chosen} else {code})" if test else chosen
            return code
        case sympy.Sum() if len(node.limits[-1]) == 3:
            *inner, (index, first, last) = node.limits
            term = sympy.Sum(node.function, *inner) if inner else node.function
            name = f".i{sum(name.startswith('.') for name in names.values()) + 1}"
            # An index that hides an outer one of the same symbol leaves the count as it was.
            while name in names.values():
                name += "_"
            vectorised = "FALSE" if term.has(sympy.Sum, sympy.Piecewise) else "TRUE"
            ends = f"{_plain(first, names)}, {_plain(last, names)}"
            code = _logged(term, {**names, index: name})
            return f".sum(function({name}) {code}, {ends}, {vectorised})"
    return f".number({_plain(node, names)})"


def _is_linear(node: Expr) -> bool:
    """Whether an expression is linear with small whole coefficients, and so exact in doubles."""
    terms = node.as_coefficients_dict().items()
    return all((x.is_Symbol or x == 1) and c.is_Integer and abs(c) < 2**31 for x, c in terms)


def _snapped(node: Expr, names: _Names) -> str:
    """R code for a number that decides something, and is whole if only rounding says otherwise."""
    terms = sympy.Add.make_args(sympy.expand_mul(node, deep=False))
    size = " + ".join(f"abs({_plain(term, names)})" for term in terms)
    return f".snapped({_plain(node, names)}, {size})"


def _plain(node: Any, names: _Names) -> str:
    """R code for a number of ordinary size, such as an index, or for a condition."""
    match node:
        case sympy.Symbol():
            return names[node]
        case sympy.Integer() if abs(node) <= _EXACT_IN_A_DOUBLE:
            return str(node) if node >= 0 else f"({node})"
        case sympy.Float():
            return f"({float(node)!r})"
        case Required():
            return _plain(sympy.ceiling(sympy.Mul(*node.args), evaluate=False), names)
        case sympy.floor() | sympy.ceiling():
            return f"{node.func.__name__}({_snapped(node.args[0], names)})"
        case sympy.Rel():
            return f"({_snapped(node.lhs - node.rhs, names)} {node.rel_op} 0)"
        case sympy.ITE():
            return _plain(node.to_nnf(), names)
        case Expr() if (fraction := node.as_numer_denom())[1] != 1:
            # One division at the end, so that a whole quotient is exact.
            return "({} / {})".format(*(_plain(part, names) for part in fraction))
        case sympy.Pow():
            return f"({_plain(node.base, names)}^{_plain(node.exp, names)})"
        case _ if node.func in _OPERATORS:
            return f"({_OPERATORS[node.func].join(_plain(x, names) for x in node.args)})"
        case _ if node.func in _FUNCTIONS:
            return f"({_FUNCTIONS[node.func]}({', '.join(_plain(x, names) for x in node.args)}))"
    raise InputError(f"to_r cannot write {short_repr(node)} in R where it stands")
