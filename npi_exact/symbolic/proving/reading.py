"""From a SymPy expression to terms, case by case. Reading it proves that it is defined.

An expression means what SymPy gives at integers: C(-1, 0) = 1, C(-1, -1) = 0, and a sum from a down
to b is minus that from b + 1 to a - 1. Nothing is simplified first, as that could hide a pole.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, TypeAlias

import flint
import sympy
from sympy.core.relational import Relational

from npi_exact.errors import short_repr
from npi_exact.symbolic.proving import grammar, regions, terms
from npi_exact.symbolic.proving.regions import Linear, OutOfReach, Region
from npi_exact.symbolic.proving.terms import MOST_INDICES, Polynomial, Term

# An index has one of these places while its summand is read, or while a lemma speaks of it.
SPARE = range(MOST_INDICES, 2 * MOST_INDICES)

TermSum: TypeAlias = Sequence[Term]
Branches: TypeAlias = Iterator[tuple[Region, TermSum]]
_Indices: TypeAlias = Mapping[Any, int]
_UNDEFINED = "it may be undefined somewhere in the ranges, at {}"


class Reader:
    """Reads expressions in the `symbols`, which are told apart by name.

    Each floor or ceiling in the `expressions` becomes one more variable, which `rounding` defines.
    """

    def __init__(self, symbols: Sequence[Any], expressions: Iterable[Any]) -> None:
        self._places = {symbol.name: SPARE.stop + i for i, symbol in enumerate(symbols)}
        rounded = {
            node: None
            for expression in expressions
            for node in sympy.postorder_traversal(expression)
            if isinstance(node, sympy.floor | sympy.ceiling | sympy.Mod)
            and all(symbol.name in self._places for symbol in node.free_symbols)
        }
        self.symbols = [*symbols, *rounded]
        self.size = SPARE.stop + len(self.symbols)
        self._rounded: dict[Any, Linear] = {}
        self.rounding: Region = frozenset()
        for place, node in enumerate(rounded, SPARE.stop + len(symbols)):
            self._define(node, Linear.unit(place, self.size))

    def _define(self, node: Any, quotient: Linear) -> None:
        """Let a variable stand for a floor, a ceiling or a remainder, and add the rows that fix it.

        The floor of L/c is the q with 0 <= L - cq < c. A ceiling is minus a floor.
        """
        sign = -1 if isinstance(node, sympy.ceiling) else 1
        numerator, divisor = _cleared(self.polynomial(node.args[0]) * sign, node)
        if isinstance(node, sympy.Mod):
            if divisor != 1 or not (node.args[1].is_Integer and node.args[1] > 0):
                raise _outside(node)
            divisor = int(node.args[1])
        remainder = numerator - quotient * (sign * divisor)
        self.rounding |= {remainder, -remainder + divisor - 1}
        self._rounded[node] = remainder if isinstance(node, sympy.Mod) else quotient

    def polynomial(self, node: Any) -> Polynomial:
        """An expression that has to be one polynomial for all values of the variables."""
        return self._plain(_only(node, self.cases(node, self.rounding, {})), node)

    def at_least(self, larger: Any, smaller: Any) -> Linear:
        """The form that is at least 0 just where one linear expression is at least another."""
        difference = self.polynomial(larger) - self.polynomial(smaller)
        return _cleared(difference, larger - smaller)[0]

    def cases(self, node: Any, where: Region, indices: _Indices) -> Branches:
        """Disjoint regions that make up `where`, each with the expression's value there."""
        regions.check_time()
        if node.is_Symbol:
            place = indices[node] if node in indices else self._places[node.name]
            yield where, self._linear(Linear.unit(place, self.size))
        elif node.is_Rational or node.is_Float:
            number = grammar.typed_decimal(node) if node.is_Float else node
            fraction = flint.fmpq(int(number.numerator), int(number.denominator))
            yield where, [Term(terms.constant(fraction, self.size))]
        elif node in self._rounded and node.free_symbols.isdisjoint(indices):
            yield where, self._linear(self._rounded[node])
        elif isinstance(node, sympy.Sum):
            yield from self._sum(node.function, node.limits, where, indices)
        elif isinstance(node, sympy.Product):
            yield from self._indexed_product(node, where, indices)
        elif isinstance(node, sympy.Piecewise):
            yield from self._piecewise(node, node.args, where, indices)
        elif isinstance(node, sympy.Expr) and all(isinstance(a, sympy.Expr) for a in node.args):
            for part, values in self.together(node.args, where, indices):
                for subregion, value in self._applied(node, values, part):
                    yield subregion, terms.normal_form(subregion, value)
        else:
            raise _outside(node)

    def together(
        self, nodes: Sequence[Any], where: Region, indices: _Indices
    ) -> list[tuple[Region, list[TermSum]]]:
        """The cases of several expressions at once."""
        cases: list[tuple[Region, list[TermSum]]] = [(where, [])]
        for node in nodes:
            cases = [
                (part, [*values, value])
                for region, values in cases
                for part, value in self.cases(node, region, indices)
            ]
        return cases

    def _applied(self, node: Any, values: list[TermSum], where: Region) -> Branches:
        """The cases of an operation, given the `values` of its arguments."""
        if node.is_Add:
            yield where, [term for value in values for term in value]
        elif node.is_Mul:
            yield where, self._product(values, where)
        elif node.is_Pow:
            yield from self._power(node, values[0], self._form(values[1], node), where)
        elif isinstance(node, sympy.Max | sympy.Min | sympy.Abs):
            polynomials = [self._plain(value, node) for value in values]
            polynomials += [-polynomials[0]] if isinstance(node, sympy.Abs) else []
            yield from _extreme(node, polynomials, where)
        else:
            yield from self._function(node, [self._form(value, node) for value in values], where)

    def _function(self, node: Any, forms: list[Linear], where: Region) -> Branches:
        """The cases of a special function, whose arguments are linear `forms`."""
        match node, forms:
            case sympy.binomial(), [top, bottom]:
                yield from self._binomial(top, bottom, where)
            case sympy.factorial(), [form]:
                yield where, self._factorial(node, form, where)
            case sympy.gamma(), [form]:
                yield where, self._factorial(node, form - 1, where)
            case sympy.FallingFactorial() | sympy.RisingFactorial(), [start, count]:
                top = start + count - 1 if isinstance(node, sympy.RisingFactorial) else start
                yield from self._falling(node, top, count, where)
            case sympy.KroneckerDelta(), [a, b]:
                for part, sign in _signs(a - b, where):
                    yield part, [] if sign else self._product([], part)
            case _:
                raise _outside(node)

    def _factorial(self, node: Any, form: Linear, where: Region) -> TermSum:
        """The factorial of a form, which must be at least 0 throughout the region."""
        if not regions.holds(where, form):
            raise OutOfReach(_UNDEFINED.format(short_repr(node)))
        return [Term(terms.constant(1, self.size), ((form, 1),))]

    def _falling(self, node: Any, top: Linear, count: Linear, where: Region) -> Branches:
        """The falling factorial top (top - 1) ... of `count` factors: C(top, count) count!."""
        for part, value in self._binomial(top, count, where):
            yield part, self._product([value, self._factorial(node, count, part)], part)

    def _binomial(self, top: Linear, bottom: Linear, where: Region) -> Branches:
        """The cases of C(a, b), by the signs of a, b and a - b.

        It is 0 if b < 0 or 0 <= a < b, and a! / (b! (a - b)!) if 0 <= b <= a. If a < 0 <= b, it is
        (-1)**b C(b - a - 1, b).
        """

        def choose(a: Linear, *powers: tuple[int, Linear]) -> TermSum:
            factorials = (a, 1), (bottom, -1), (a - bottom, -1)
            return [Term(terms.constant(1, self.size), factorials, powers)]

        for rows, value in (
            ({~bottom}, []),
            ({bottom, top - bottom}, choose(top)),
            ({top, ~(top - bottom)}, []),
            ({bottom, ~top}, choose(bottom - top - 1, (-1, bottom))),
        ):
            if not regions.is_empty(where | rows):
                yield where | {row for row in rows if not regions.holds(where, row)}, value

    def _product(self, values: Iterable[TermSum], where: Region) -> TermSum:
        result: TermSum = [Term(terms.constant(1, self.size))]
        for value in values:
            result = terms.normal_form(where, [a.times(b) for a, b in product(result, value)])
        return result

    def _power(self, node: Any, base: TermSum, exponent: Linear, where: Region) -> Branches:
        """The cases of a power. A constant exponent repeats the base, or its inverse."""
        if any(exponent.slope):
            yield from self._by_factors(node, base, where, partial(self._raised, node, exponent))
            return
        count = terms.small(exponent.constant)
        for part, value in _inverse(node, base, where) if count < 0 else [(where, base)]:
            yield part, self._product([value] * abs(count), part)

    def _raised(self, node: Any, exponent: Linear, base: Linear, e: int, where: Region) -> Branches:
        """The cases of a linear base to the power e times an exponent. As in SymPy, 0**0 is 1."""
        one, exponent = Term(terms.constant(1, self.size)), exponent * e
        for part, sign in _signs(base, where):
            if sign:
                powers = ((base * sign, exponent), (-1, exponent * (sign < 0)))
                yield part, [one._replace(powers=powers).collected()]
                continue
            for subregion, side in _signs(exponent, part):
                if side < 0:
                    raise OutOfReach(_UNDEFINED.format(short_repr(node)))
                yield subregion, [] if side else [one]

    def _by_factors(
        self, node: Any, value: TermSum, where: Region, read: Callable[..., Branches]
    ) -> Branches:
        """The product of `read(L, e, region)` over the factors L**e of a rational function."""
        one, zero = Term(terms.constant(1, self.size)), Linear([0] * (self.size + 1))
        term, *others = value or [one.scaled(0)]
        if others or term.domain or term.similarity != one.similarity:
            raise _outside(node)
        cases: list[tuple[Region, TermSum]] = [(where, [one])]
        for polynomial, side in zip(terms.aligned([term, one])[1], (1, -1), strict=True):
            number, factors = terms.factored(polynomial)
            forms = [(self._form([Term(factor)], node), int(e)) for factor, e in factors]
            # The constant p / q is two more factors, p**1 and q**-1, whose forms have no variable.
            constants = [(zero + int(number.p), 1), (zero + int(number.q), -1)]
            for form, e in [*constants, *forms]:
                cases = [
                    (subregion, self._product([so_far, more], subregion))
                    for part, so_far in cases
                    for subregion, more in read(form, e * side, part)
                ]
        yield from cases

    def _indexed_product(self, node: Any, where: Region, indices: _Indices) -> Branches:
        """The cases of a product over an index i, taken one linear factor at a time.

        A factor L without i gives a power of L, and L + i or L - i a falling factorial.
        """
        (index, *ends), *outer = node.limits
        x = max(indices.values(), default=SPARE.start - 1) + 1
        if outer or x not in SPARE:
            raise _outside(node)
        i = Linear.unit(x, self.size)

        def over(first: Linear, last: Linear, form: Linear, e: int, where: Region) -> Branches:
            if not form[x]:
                yield from self._raised(node, last - first + 1, form, e, where)
                return
            if abs(form[x]) != 1:
                raise _outside(node)
            top = form.substituted({x: last if form[x] > 0 else first})
            for part, value in self._falling(node, top, last - first + 1, where):
                yield from self._power(node, value, i * 0 + e, part)

        for part, values in self.together(ends, where, indices):
            first, last = (self._form(v, end) for v, end in zip(values, ends, strict=True))
            _require_forward(node, last - first + 1, part)
            inside = part | {i - first, last - i}
            if regions.is_empty(inside):  # There is no factor to read.
                yield part, self._product([], part)
                continue
            value = _only(node, self.cases(node.function, inside, {**indices, index: x}))
            yield from self._by_factors(node, value, part, partial(over, first, last))

    def _sum(
        self, summand: Any, limits: Sequence[Any], where: Region, indices: _Indices
    ) -> Branches:
        """The cases of a sum, from its outermost index inwards.

        Its summand's cases become terms.
        """
        if not limits:
            yield from self.cases(summand, where, indices)
            return
        *inner, (index, *ends) = limits
        x = max(indices.values(), default=SPARE.start - 1) + 1
        if len(ends) != 2 or x not in SPARE:
            raise OutOfReach(
                f"it has a sum without limits, or more than {MOST_INDICES} nested sums"
            )
        i = Linear.unit(x, self.size)
        for part, values in self.together(ends, where, indices):
            first, last = (self._form(v, end) for v, end in zip(values, ends, strict=True))
            total = []
            # A sum runs forward over first <= i <= last, or is minus that over last < i < first.
            for sign, rows in ((1, {i - first, last - i}), (-1, {~(i - first), ~(last - i)})):
                if regions.is_empty(part | rows):
                    continue
                cases = self._sum(summand, inner, part | rows, {**indices, index: x})
                total += [
                    term.scaled(sign).within(subregion - part).summed_over(x)
                    for subregion, value in cases
                    for term in value
                ]
            yield part, terms.normal_form(part, total)

    def _piecewise(
        self, node: Any, pieces: Sequence[Any], where: Region, indices: _Indices
    ) -> Branches:
        """The cases of a Piecewise: the first piece where its condition holds, else the rest."""
        if not pieces:
            raise OutOfReach(_UNDEFINED.format(short_repr(node)))
        (value, condition), *rest = pieces
        for part, is_met in self._condition(condition, where, indices):
            if is_met:
                yield from self.cases(value, part, indices)
            else:
                yield from self._piecewise(node, rest, part, indices)

    def _condition(self, node: Any, where: Region, indices: _Indices) -> list[tuple[Region, bool]]:
        """Disjoint regions that make up `where`, each with whether the condition holds there."""
        if node in (sympy.true, sympy.false):
            return [(where, bool(node))]
        if isinstance(node, sympy.And | sympy.Or):
            return self._joined(node.args, isinstance(node, sympy.Or), where, indices)
        if not isinstance(node, Relational):
            raise _outside(node)
        cases = []
        for part, (left, right) in self.together(node.args, where, indices):
            form, _ = _cleared(self._plain(left, node) - self._plain(right, node), node)
            if node.rel_op in ("==", "!="):
                cases += [
                    (subregion, (not sign) == (node.rel_op == "=="))
                    for subregion, sign in _signs(form, part)
                ]
            else:
                cases += _either(
                    {">=": form, ">": form - 1, "<=": -form, "<": ~form}[node.rel_op], part
                )
        return cases

    def _joined(
        self, conditions: Sequence[Any], decisive: bool, where: Region, indices: _Indices
    ) -> list[tuple[Region, bool]]:
        """Or, which one true part decides, or And, which one false part does, in Kleene's logic.

        Any part that can be read goes first, and the others are read only where it does not decide.
        """
        errors = []
        for place, condition in enumerate(conditions):
            try:
                cases = self._condition(condition, where, indices)
            except OutOfReach as error:
                errors.append(error)
                continue
            others = [*conditions[:place], *conditions[place + 1 :]]
            decided = [(part, is_met) for part, is_met in cases if is_met == decisive]
            for part in (part for part, is_met in cases if is_met != decisive):
                decided += self._joined(others, decisive, part, indices)
            return decided
        if errors:
            raise errors[0]
        return [(where, not decisive)]

    def _linear(self, form: Linear) -> TermSum:
        return [Term(terms.polynomial_of(form))]

    def _plain(self, value: TermSum, node: Any) -> Polynomial:
        """A value that has to be a polynomial."""
        if any(term.factorials or term.powers or term.domain for term in value):
            raise _outside(node)
        return sum((term.polynomial for term in value), terms.constant(0, self.size))

    def _form(self, value: TermSum, node: Any) -> Linear:
        """A value that has to be a linear form."""
        if (form := terms.form_of(self._plain(value, node))) is None:
            raise _outside(node)
        return form


def _outside(node: Any) -> OutOfReach:
    return OutOfReach(f"{short_repr(node)} is outside the class of expressions that can be proved")


def _only(node: Any, branches: Branches) -> TermSum:
    """The value of what has to have just one case."""
    if len(values := [value for _, value in branches]) != 1:
        raise _outside(node)
    return values[0]


def _require_forward(node: Any, count: Linear, where: Region) -> None:
    """Refuse a product that may be reversed, as it would have other factors than those read."""
    if not regions.holds(where, count):
        raise _outside(node)


def _cleared(polynomial: Polynomial, node: Any) -> tuple[Linear, int]:
    """A linear polynomial with fractions, as a form and the positive number that divides it."""
    divisor = math.lcm(*(int(c.q) for c in polynomial.coeffs()))
    if (form := terms.form_of(polynomial * divisor)) is None:
        raise _outside(node)
    return form, divisor


def _either(form: Linear, where: Region) -> list[tuple[Region, bool]]:
    """The parts of a region where a form is at least 0 (True) and where it is not (False)."""
    if regions.is_decided(where, form):
        return [(where, regions.holds(where, form))]
    return [(where | {form}, True), (where | {~form}, False)]


def _signs(form: Linear, where: Region) -> Iterator[tuple[Region, int]]:
    """The parts of a region where a form is positive, 0 and negative, each with that sign."""
    for part, is_positive in _either(form - 1, where):
        if is_positive:
            yield part, 1
        else:
            yield from (
                (subregion, 0 if is_zero else -1) for subregion, is_zero in _either(form, part)
            )


def _extreme(node: Any, polynomials: list[Polynomial], where: Region) -> Branches:
    """The cases of the Max or Min of linear polynomials, compared two at a time."""
    if len(polynomials) == 1:
        yield where, [Term(polynomials[0])]
        return
    a, b, *rest = polynomials
    for part, is_larger in _either(_cleared(a - b, node)[0], where):
        yield from _extreme(
            node, [b if is_larger == isinstance(node, sympy.Min) else a, *rest], part
        )


def _inverse(node: Any, value: TermSum, where: Region) -> list[tuple[Region, TermSum]]:
    """One over a single term whose polynomial has only linear factors, none of them ever 0."""
    if not value:
        raise OutOfReach(_UNDEFINED.format(short_repr(node)))
    term, *others = value
    if others or term.domain:
        raise _outside(node)
    number, factors = terms.factored(term.polynomial)
    factorials = tuple((form, -e) for form, e in term.factorials)
    powers = tuple((base, -form) for base, form in term.powers)
    cases = [(where, Term(terms.constant(1 / number, term.size), factorials, powers))]
    for factor in (factor for factor, exponent in factors for _ in range(exponent)):
        form, divisor = _cleared(factor, node)
        # The factor is L / divisor. Where L has the sign s, its inverse is s divisor / (s L).
        with_factor = []
        for part, inverse in cases:
            for subregion, sign in _signs(form, part):
                if not sign:
                    raise OutOfReach(_UNDEFINED.format(short_repr(node)))
                factorials = inverse.factorials + terms.reciprocal(form * sign)
                divided = inverse._replace(factorials=factorials).scaled(sign * divisor)
                with_factor.append((subregion, divided))
        cases = with_factor
    return [(part, [inverse]) for part, inverse in cases]
