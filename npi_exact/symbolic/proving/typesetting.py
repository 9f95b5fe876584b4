"""A proof's words and formulas as paragraphs, in plain text and in LaTeX."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any, TypeAlias

import sympy
from sympy.printing.str import StrPrinter

from npi_exact.report.document import Math, ProofParagraph, Prose
from npi_exact.symbolic.proving import line_breaking

# Words, and mathematics in SymPy or already written. A list among them is a display.
Parts: TypeAlias = list[Any]

_MOST_MONOMIALS = 5


def paragraphs(parts: Parts, names: dict[Any, Any]) -> Iterator[ProofParagraph]:
    """Words and formulas as paragraphs. A list among the parts is displayed, and ends one.

    Long polynomials get `names`, which are defined after the paragraph that first has them.
    """

    def is_long(node: Any) -> bool:
        is_sum = node.is_Add and len(node.args) > _MOST_MONOMIALS
        return bool(is_sum and not node.atoms(sympy.Function, sympy.Sum) and _is_nonlinear(node))

    def name(node: Any) -> Any:
        function = sympy.Function(f"P{len(names) + 1}")
        return names.setdefault(node, function(*sympy.ordered(node.free_symbols)))

    def shortened(node: Any) -> Any:
        if node.is_Relational:
            return node.func(*map(shortened, node.args), evaluate=False)
        return node.xreplace({x: name(x) for x in sympy.preorder_traversal(node) if is_long(x)})

    known, words = len(names), []
    for part in [*parts, list[Any]()]:
        if not isinstance(part, list):
            words.append(part if isinstance(part, str | Math) else shortened(part))
        elif words or part:
            yield ProofParagraph(prose(*words), _lines(map(shortened, part[::2]), part[1::2]))
            for polynomial, abbreviation in list(names.items())[known:]:
                yield ProofParagraph("Here", _lines([equal(abbreviation, polynomial)], ["."]))
            known, words = len(names), []


def _is_nonlinear(node: Any) -> bool:
    return bool(node.is_polynomial() and sympy.total_degree(node) > 1)


def equal(left: Any, right: Any) -> Any:
    return sympy.Eq(left, right, evaluate=False)


def _lines(formulas: Iterable[Any], endings: Sequence[str]) -> list[Math]:
    """A display's lines, each a formula with its ending.

    The ending "+" is not written. Instead the next line begins with its own term's sign.
    """
    lines, sign = [], ""
    for formula, ending in zip(formulas, endings, strict=True):
        is_negative = sign and formula.could_extract_minus_sign() and not (-formula).is_Add
        unsigned, sign = (-formula, "- ") if is_negative else (formula, sign)
        # A polynomial such as -a - 1 brings its own sign.
        is_signed = sign == "+ " and plain(unsigned).startswith("-")
        end, sign = "" if ending == "+" else ending, "" if is_signed else sign
        pieces = [*_pieces(unsigned, sign), (end.replace(">=", r"\geq"), len(end))]
        text = f"- {plain(unsigned)[1:]}" if is_signed else sign + plain(unsigned)
        lines.append(Math(text + end, line_breaking.displayed(pieces)))
        sign = "+ " if ending == "+" else ""
    return lines


def prose(*parts: Any) -> Prose:
    return Prose.of(
        x if isinstance(x, str | Math) else Math(plain(x), line_breaking.inline(_pieces(x)))
        for x in parts
    )


def _dummy_names(expression: Any) -> dict[Any, str]:
    """A name for each dummy index, such as the i of `at_least`: primed if that name is taken."""
    symbols = sympy.sympify(expression).atoms(sympy.Symbol)
    taken, names = {x.name for x in symbols if not x.is_Dummy}, {}
    for x in sympy.ordered(x for x in symbols if x.is_Dummy):
        names[x] = next(name for k in count() if (name := x.name + "'" * k) not in taken)
        taken.add(names[x])
    return names


def _pieces(expression: Any, before: str = "") -> Iterator[line_breaking.Piece]:
    # The braces let a primed name take an exponent.
    primed = {x: f"{{{name}}}" for x, name in _dummy_names(expression).items() if name != x.name}
    return line_breaking.pieces(expression, partial(sympy.latex, symbol_names=primed), before)


class _Printer(StrPrinter):  # type: ignore[misc]
    """SymPy's plain text, with C(n, k), n!, "and" and "=" as a mathematician writes them."""

    def __init__(self, names: dict[Any, str]) -> None:
        super().__init__()
        self.names = names

    def _print_binomial(self, node: Any) -> str:
        return f"C({self._print(node.args[0])}, {self._print(node.args[1])})"

    def _print_factorial(self, node: Any) -> str:
        (argument,) = node.args
        return f"{self._print(argument)}!" if argument.is_Atom else f"({self._print(argument)})!"

    def _print_And(self, node: Any) -> str:
        return " and ".join(map(self._print, node.args))

    def _print_Dummy(self, node: Any) -> str:
        return self.names[node]

    def _print_Relational(self, node: Any) -> str:
        return f"{self._print(node.lhs)} {node.rel_op.replace('==', '=')} {self._print(node.rhs)}"


def plain(expression: Any) -> str:
    return str(_Printer(_dummy_names(expression)).doprint(expression))
