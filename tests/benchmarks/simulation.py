"""A seeded simulation of error rates, power, coverage and optimism, where the truth is known.

Results are normal with variance 1. True values come from the normal and binomial distributions,
and not from the package. Each design has its own stream, so adding one changes no other.
"""

import math
from functools import cache, partial
from itertools import cycle, product
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, ndtr, ndtri
from scipy.stats import binom

import npi_exact as npi

STUDIES, PANELS, RESAMPLES = 500, 200, 200
M, SWEEP, PROPORTION, FPR, LEVEL = 10, (1, 10, 100, 100_000), 0.7, 0.25, 0.8
TWO, THREE, BINARY = (0, 1.2), (0, 1.5, 3), tuple(ndtri([0.04, 0.96]))
GRADES = (-0.6, 0.2, 1.0, 1.8)
FIRM, FIRM_WITH_YOUDEN, COVERAGE, LEAN = 0.06, 0.07, 0.9, 0.01
COVERAGE_OF_FIRST, PREDICTION_COVERAGE, USELESS_PASSES = 0.93, 0.95, 0.06
ROUNDING = 1e-9  # A true value this near an interval is in it: both may round to 0 or 1.
AT_EACH_M = [f"`compare`, m = {m:,}" for m in SWEEP]


class Design(NamedTuple):
    """Markers with these `means` in the groups, and `n` people in each group or in every one."""

    name: str
    n: int | tuple = 50
    means: tuple = TWO
    first_means: tuple = ()  # The first marker's, if it differs from the others.
    markers: int = 2
    correlation: float = 0.5
    unpaired: int = 0  # If so, the second marker has this many people of its own in each group.
    limits: tuple = ()  # Results are graded by these.
    given: tuple = ()  # These tests have their thresholds given, half-way between the groups.
    inside: bool = False  # The second group is shifted up or down at random.
    spread: float = 1  # The standard deviation of the last group.

    def studies(self, count, stream=""):
        random = np.random.default_rng(list((self.name + stream).encode()))
        shared = 0 if self.unpaired else self.correlation
        for _ in range(count):
            tests = {f"t{i + 1}": [] for i in range(self.markers)}
            for group, n in enumerate(np.broadcast_to(self.n, len(self.means))):
                common, side = random.normal(size=n), random.choice((-1, 1), n)
                for test, groups in tests.items():
                    size = self.unpaired if self.unpaired and test == "t2" else n
                    x = self.of(test)[group] + math.sqrt(1 - shared) * random.normal(size=size)
                    if shared:
                        x += math.sqrt(shared) * common
                    if self.spread != 1 and group == len(self.means) - 1:
                        x = self.of(test)[group] + self.spread * (x - self.of(test)[group])
                    if self.inside and group:
                        x *= side
                    groups.append(np.searchsorted(self.limits, x) if self.limits else x)
            yield npi.study(tests, paired=not self.unpaired)

    def of(self, test):
        return np.array(self.first_means if self.first_means and test == "t1" else self.means)

    @property
    def options(self):
        at = dict.fromkeys(self.given, 0.5 if self.limits else np.mean(self.means))
        return {"at": at or None, "inside": "group 1" if self.inside else None}

    def compare(self, study, m=M, **options):
        options = {"resample": RESAMPLES} | self.options | options
        return npi.compare(study, m=m, proportions=PROPORTION, **options)

    def totals(self, study, **options):
        return npi.totals(study, m=M, resample=RESAMPLES, **self.options, **options)

    def roc(self, study):
        return npi.roc(study, fpr=FPR if len(self.means) == 2 else None)

    def true_proportions(self, row):
        """Each group's proportion correct in the population, at a row's thresholds."""
        cuts = [float(str(threshold.value)) for threshold in row.thresholds]
        if self.limits:
            grades_below = np.searchsorted(range(len(self.limits) + 1), cuts, "right")
            cuts = np.take([-np.inf, *self.limits, np.inf], grades_below)
        means = self.of(row.test)
        if self.inside:
            within = np.diff(ndtr([np.subtract(cuts, x) for x in (*means, -means[1])])).ravel()
            return np.array([within[0], 1 - within[1:].mean()])
        return ndtr([*cuts, np.inf] - means) - ndtr([-np.inf, *cuts] - means)

    def true_probability(self, row):
        m, required = np.array(row.criterion)
        return bdtrc(required - 1, m, self.true_proportions(row)).prod()

    def true_area(self, test, fpr=1):
        """The AUC up to `fpr`, or the VUS, by the trapezoidal rule, which is exact for grades."""
        cuts = np.array([np.inf, *reversed(self.limits or np.arange(-8, 20, 1e-4)), -np.inf])
        x, y, *z = (ndtr(mean - cuts) for mean in self.of(test))
        if z:
            return np.trapezoid((1 - x) * z[0], y)
        return np.trapezoid(np.where(x < fpr, y, np.interp(fpr, x, y)), np.minimum(x, fpr))


EQUAL = (
    *(Design(f"n = {n}", n) for n in (20, 50, 200)),
    Design("Groups of 100 and 20", (100, 20)),
    Design("Five grades", limits=GRADES),
    Design("Binary, 96% correct", 100, BINARY, limits=(0,)),
    Design("Useless", means=(0, 0)),
    Design("Nearly perfect (shift 3.5)", means=(0, 3.5)),
    Design("Perfect (shift 12)", 30, (0, 12)),
    Design("Copies (correlation 0.99)", correlation=0.99),
    Design("One threshold given", given=("t2",)),
    Design("Unpaired", unpaired=50),
    Design("Unpaired, 15 and 200", 15, unpaired=200),
    Design("15 and 200, binary", 15, BINARY, unpaired=200, limits=(0,), given=("t1", "t2")),
    Design("15 and 200, nearly perfect", 15, (0, 3.5), unpaired=200),
    Design("15 and 200, perfect", 15, (0, 12), unpaired=200),
    Design("Three groups 1.5 apart, n = 30", 30, THREE),
    Design("`inside`, shift 2 either way, n = 30", 30, (0, 2), inside=True),
)
UNEQUAL = (
    *(Design(f"Shifts 1.7 and 1.0, n = {n}", n, (0, 1), (0, 1.7)) for n in (50, 100)),
    Design("Shifts 4 and 3, n = 100", 100, (0, 3), (0, 4)),
)
TWENTY = tuple(
    design._replace(markers=20, correlation=0)
    for design in (
        Design("20 tests, n = 30", 30),
        Design("20 tests, n = 100", 100),
        Design("20 tests, five grades", limits=GRADES),
        Design("20 tests, shift 2.4", means=(0, 2.4)),
        Design("20 useless tests", means=(0, 0)),
    )
)

ONE_GOOD = tuple(
    Design(f"One test with shift {shift} among {count}, n = 30", 30, (0, 0), (0, shift), count, 0)
    for shift, count in ((1.2, 30), (2, 30), (1.5, 50))
)
USELESS = tuple(
    design._replace(means=(0, 0), markers=10, correlation=0)
    for design in (
        Design("Normal, 30/30", 30),
        Design("Normal, 10/10", 10),
        Design("Cases twice as spread, 500/10", (500, 10), spread=2),
        Design("Cases twice as spread, 200/40", (200, 40), spread=2),
        Design("Cases half as spread, 10/200", (10, 200), spread=0.5),
        Design("Five grades, 100/10", (100, 10), limits=GRADES),
        Design("Three grades, mostly the lowest, 100/10", (100, 10), limits=(1.5, 2)),
        Design("Three grades, mostly the highest, 100/10", (100, 10), limits=(-2, -1.5)),
        Design("Binary, 3% positive, 100/10", (100, 10), limits=(ndtri(0.97),)),
        Design("Binary, 90% positive, 100/10", (100, 10), limits=(ndtri(0.1),)),
    )
)
VALIDATED = (
    *(Design(f"One test, n = {n}", n, markers=1) for n in (10, 30, 200)),
    Design("One test, 200/10", (200, 10), markers=1),
    Design("One useless test, n = 10", 10, (0, 0), markers=1),
    Design("One nearly perfect test, n = 30", 30, (0, 3.5), markers=1),
    Design("One test, five grades", limits=GRADES, markers=1),
    Design("One binary test, n = 30", 30, BINARY, limits=(0,), markers=1),
    Design("One given threshold, n = 200", 200, markers=1, given=("t1",)),
    Design("Three groups of 10", 10, THREE, markers=1),
    Design("Three groups of 50", 50, THREE, markers=1),
    Design("`inside`, n = 30", 30, (0, 2), markers=1, inside=True),
    Design("The first of 20, n = 10", 10, markers=20, correlation=0),
    Design("The first of 20, n = 50", markers=20, correlation=0),
    Design("The first of 20 useless tests", means=(0, 0), markers=20, correlation=0),
    ONE_GOOD[0],
    Design("Four tests combined, n = 10", 10, (0, 0.8), markers=4),
    Design("Four tests combined, n = 100", 100, (0, 0.8), markers=4),
    Design("20 useless tests combined, n = 30", 30, (0, 0), markers=20, correlation=0),
)


def simulation():
    for table in TABLES:
        yield from table()
        yield ""


def _heading(caption, *columns):
    rule = "|:--" + "|--:" * (len(columns) - 1) + "|"
    return f"{caption}\n\n{_row(*columns)}\n{rule}"


def _caption(text, count):
    return (
        f"{text} A row has {count:,} studies, each with `resample={RESAMPLES}` where there is"
        " resampling. Monte Carlo standard errors (SE) are in brackets. Unless stated, tests have a"
        f" shift of {TWO[1]} and n = 50 per group, two tests are paired with correlation 0.5, 20"
        f" are independent, and {PROPORTION:.0%} of m = {M} must be right."
    )


def _row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def _standard_error(values):
    return np.std(values, ddof=1) / math.sqrt(len(values))


def _mean(values):
    return f"{np.mean(values):.3f} ({_standard_error(values):.3f})"


def _percent(values):
    return f"{100 * np.mean(values):.1f} ({100 * _standard_error(values):.1f})"


def _mark(excess, values):
    """An excess that chance could explain is told apart from a clear miss."""
    if excess <= 1e-12:
        return "met"
    return "missed by under 2 SE" if excess <= 2 * _standard_error(values) else "MISSED"


def _at_most(most, values):
    return f"{_percent(values)} {_mark(abs(np.mean(values)) - most, values)}" if values else "n/a"


def _at_least(least, values, shown=_percent):
    return f"{shown(values)} {_mark(least - np.mean(values), values)}" if values[1:] else "n/a"


def _columns(measure, design, count):
    """Each figure's values over the studies, without those where it is None."""
    rows = [measure(design, study) for study in design.studies(count)]
    return [[x for x in column if x is not None] for column in zip(*rows, strict=True)]


def _covers(interval, true):
    return interval and interval.lower - ROUNDING <= true <= interval.upper + ROUNDING


def _verdicts(design, study):
    area = None if design.inside else design.roc(study).comparisons[0]
    sweep = design.compare(study, SWEEP).comparisons
    return *sweep, design.totals(study).comparisons[0], area, area and area.partial


_VERDICTS = *AT_EACH_M, "`totals`", "AUC or VUS", f"Partial AUC to {FPR}"


def error_rates():
    def firm(design, study):
        *whole, part = _verdicts(design, study)
        is_tested = part and part.standard_error is not None
        return *(x and x.firm for x in whole), part.firm if is_tested else None

    text = f"Two equal tests: the percentage firm either way, which should be at most {FIRM:.0%}."
    yield _heading(_caption(text, STUDIES), "Design", *_VERDICTS)
    for design in EQUAL:
        yield _row(design.name, *(_at_most(FIRM, x) for x in _columns(firm, design, STUDIES)))


def youden_error_rates():
    def firm(design, study):
        sweep = design.compare(study, SWEEP, thresholds="youden")
        weighted = design.totals(study, weights=(1, 3, 1)[: len(design.means)])
        return [verdict.firm for verdict in (*sweep.comparisons, *weighted.comparisons)]

    text = (
        "Two equal tests at Youden's thresholds, which do not maximise the measure: the percentage"
        f" firm either way, which should be at most {FIRM_WITH_YOUDEN:.0%}."
    )
    yield _heading(
        _caption(text, STUDIES), "Design", *AT_EACH_M, "`totals`, second group's weight 3"
    )
    for design in EQUAL:
        if len(design.given) < design.markers:
            columns = _columns(firm, design, STUDIES)
            yield _row(design.name, *(_at_most(FIRM_WITH_YOUDEN, x) for x in columns))


def _balanced(correct, m):
    return min(correct) >= 6 and sum(correct) >= 7.5 * len(m)


def _last_counts_thrice(correct, m):
    return sum(correct) + 2 * correct[-1] >= 8 * (len(m) + 2)


def _closest(correct, n):
    return -sum((1 - s / size) ** 2 for s, size in zip(correct, n, strict=True))


def own_functions():
    requests = [(_balanced, None), (_last_counts_thrice, None), (_balanced, _closest)]

    def true_probability(proportions, criterion):
        m = (M,) * len(proportions)
        counts = np.array(list(product(range(M + 1), repeat=len(m))))
        masses = binom.pmf(counts, M, np.clip(proportions, 0, 1)).prod(axis=1)
        return masses @ [criterion(correct, m) for correct in counts.tolist()]

    @cache
    def best_cut(means, criterion):
        """A given threshold must be this one, to be as good as one that is fitted."""
        cuts = np.linspace(-1, 2, 301).round(2).tolist()
        return max(
            cuts, key=lambda c: true_probability(ndtr([c - means[0], means[1] - c]), criterion)
        )

    def measured(design, study):
        for criterion, rule in requests:
            rule = rule if len(design.given) < design.markers else None
            options = {"criterion": criterion, "thresholds": rule} | design.options
            if design.given and not design.limits:
                options["at"] = dict.fromkeys(design.given, best_cut(design.means, criterion))
            result = npi.compare(study, m=M, resample=RESAMPLES, **options)
            row = result.results[0]
            yield result.comparisons[0].firm
            yield _covers(row.interval, true_probability(design.true_proportions(row), criterion))

    text = (
        "One's own functions, on two equal tests: the percentage that differ significantly, which"
        f" should be at most {FIRM_WITH_YOUDEN:.0%}, and the coverage of the first test's interval."
    )
    names = "Balanced", "Weighted", "Balanced, closest to the corner"
    headings = (f"{name}: {what}" for name in names for what in ("differ", "covered"))
    yield _heading(_caption(text, STUDIES), "Design", *headings)
    for design in EQUAL:
        columns = _columns(lambda *case: list(measured(*case)), design, STUDIES)
        judges = cycle([partial(_at_most, FIRM_WITH_YOUDEN), partial(_at_least, COVERAGE)])
        yield _row(design.name, *(judge(x) for judge, x in zip(judges, columns, strict=False)))


def _favours_first(verdict):
    return verdict.difference > 0 if hasattr(verdict, "difference") else verdict.better == "t1"


def power():
    def found(design, study):
        return [each.firm and _favours_first(each) for each in _verdicts(design, study)]

    text = "Power: the percentage firm for the better test."
    yield _heading(_caption(text, STUDIES), "Design", *_VERDICTS)
    for design in UNEQUAL:
        yield _row(design.name, *map(_percent, _columns(found, design, STUDIES)))


def coverage():
    def covered(design, study):
        rows = design.compare(study, SWEEP).results[: len(SWEEP)]
        found = [_covers(row.interval, design.true_probability(row)) for row in rows]
        if design.inside:
            return *found, None, None, None
        roc = design.roc(study)
        first, lead = roc.results[0], roc.comparisons[0]
        areas = first.interval, first.partial and first.partial.interval, lead.interval
        return *found, *map(_covers, areas, (area, part, area - other))

    text = (
        f"The coverage of the first test's 95% intervals, which should be at least {COVERAGE:.0%}."
        " That of `compare` is for the true probability at the reported thresholds. A difference"
        " with no variance has no interval, and is left out."
    )
    columns = *AT_EACH_M, *_VERDICTS[-2:], "Difference of AUCs or VUSs"
    yield _heading(_caption(text, STUDIES), "Design", *columns)
    for design in (*EQUAL, *UNEQUAL):
        area, part, other = map(design.true_area, ("t1", "t1", "t2"), (1, FPR, 1))
        yield _row(
            design.name, *(_at_least(COVERAGE, x) for x in _columns(covered, design, STUDIES))
        )


def _first(rows, ranking):
    return next(row for row in rows if row.test == ranking.test)


def coverage_of_first():
    def covered(design, study):
        compared = design.compare(study)
        accuracy = npi.accuracy(study, m=M, proportions=PROPORTION, resample=RESAMPLES)
        roc = npi.roc(study, resample=RESAMPLES)
        (a,), (b,), (c,) = compared.rankings, accuracy.rankings, roc.rankings
        row, table = _first(compared.results, a), _first(accuracy.tables, b)
        intervals = a.interval, b.interval, b.specificity_interval, b.sensitivity_interval
        true = *map(design.true_probability, (row, table)), *design.true_proportions(table)
        return *map(_covers, intervals, true), _covers(c.interval, areas[c.test == "t1"])

    text = (
        "The first of many tests: the coverage of its 95% intervals, which should be at least"
        f" {COVERAGE_OF_FIRST:.0%}."
    )
    columns = "`compare`", "`accuracy`", "Its specificity", "Its sensitivity", "`roc`"
    yield _heading(_caption(text, STUDIES), "Design", *columns)
    for design in (*TWENTY, *ONE_GOOD, Design("Two equal tests, n = 30", 30)):
        areas = design.true_area("t2"), design.true_area("t1")
        found = _columns(covered, design, STUDIES)
        yield _row(design.name, *(_at_least(COVERAGE_OF_FIRST, x) for x in found))


def prediction_intervals(count=STUDIES, later=(10, 100, 1000)):
    """The coverage is worked out from the true proportions, and so needs no second sample."""

    def covered(design, study):
        is_combined = "combined" in design.name
        resample = None if design.given else RESAMPLES
        first = design.compare(npi.combine(study) if is_combined else study, resample=resample)
        row = first.results[-1] if is_combined else _first(first.results, first.rankings[0])
        true = _true_of_score(design, row, first) if is_combined else design.true_proportions(row)
        for m, second in seconds.items():
            options = {"m": M, "proportions": PROPORTION, "inside": design.options["inside"]}
            validated = npi.compare(second, at=first, **options).performance(row.test)
            low, high = np.transpose(validated.prediction_intervals)
            yield from bdtrc(low - 1, m, true) - bdtrc(high, m, true)

    text = (
        "A validation on m people per group: the coverage of the 95% prediction interval in the"
        f" group where it is least, which should be at least {PREDICTION_COVERAGE:.0%}."
    )
    yield _heading(_caption(text, count), "Design", *(f"m = {m:,}" for m in later))
    for design in VALIDATED:
        seconds = {m: next(design._replace(n=m).studies(1, "second")) for m in later}
        found = np.reshape(_columns(covered, design, count), (len(later), -1, count))
        worst = (list(min(groups, key=np.mean)) for groups in found)
        yield _row(design.name, *(_at_least(PREDICTION_COVERAGE, x) for x in worst))


def _true_of_score(design, row, result):
    """A weighted sum of normal results is normal, unless a logarithm was taken."""
    components = result.study.combinations[row.test].components
    assert not any(component.logged for component in components)
    w = np.array([component.weight / component.deviation for component in components])
    centre = w @ [component.mean for component in components]
    deviation = math.sqrt((1 - design.correlation) * w @ w + design.correlation * w.sum() ** 2)
    z = (float(row.thresholds[0].value) + centre - np.array(design.means) * w.sum()) / deviation
    return ndtr(z * [1, -1])


def few_people(count=2 * STUDIES):
    def partial(_, study):
        verdict = npi.roc(study, fpr=fpr).comparisons[0].partial
        return [None if verdict.standard_error is None else verdict.firm]

    def covered(_, study):
        return [_covers(npi.roc(study).results[0].interval, area)]

    text = "Areas on few people: equal partial AUCs that differ, and the AUC interval's coverage."
    yield _heading(_caption(text, count), "Design", "%")
    for n, fpr in ((20, 100), 0.05), ((60, 100), 0.05), ((200, 100), 0.05), ((40, 20), 0.25):
        design = Design(f"Partial AUC to {fpr}, {n[0]}/{n[1]}", n)
        (firm,) = _columns(partial, design, count)
        yield _row(design.name, _percent(firm) if firm else "not tested")
    area = 0.96
    for spread, n in product((1, 2), ((100, 10), (100, 30), (30, 30))):
        name = f"Coverage of an AUC of {area}, {n[0]}/{n[1]}, the cases' spread {spread}"
        design = Design(name, n, (0, ndtri(area) * math.hypot(1, spread)), markers=1, spread=spread)
        yield _row(design.name, _percent(*_columns(covered, design, count)))


def bias():
    def errors(design, study):
        result = design.compare(study)
        row = _first(result.results, result.rankings[0])
        true, bounded = design.true_probability(row), (row, result.rankings[0].held_out)
        return true, *(float(each.lower + each.upper) / 2 - true for each in bounded)

    text = "One test, or the first of 20: the bounds' midpoint less the true probability."
    yield _heading(_caption(text, PANELS), "Design", "True", "Bias, uncorrected", "Bias, held out")
    alone = [
        *(Design(f"One test, n = {n}", n) for n in (20, 50, 150)),
        *(Design(f"One test, shift {shift}", means=(0, shift)) for shift in (0, 0.6, 2.4)),
        Design("One test, five grades", limits=GRADES),
    ]
    for design in (*(each._replace(markers=1) for each in alone), *TWENTY):
        yield _row(design.name, *map(_mean, _columns(errors, design, PANELS)))


def promises(count=PANELS // 2):
    def offered(design, study):
        (first,) = npi.promise(study, probability=LEVEL, m=M, resample=RESAMPLES).rankings
        if first.proportion is None:
            return None, None
        return float(first.proportion), design.true_probability(_first(first.performances, first))

    text = f"The promise of the first of 20 equal tests, at the level {LEVEL}: means where offered."
    columns = "Studies with an offer", "Proportion", f"True probability, at least {LEVEL}"
    yield _heading(_caption(text, count), "Design", *columns)
    for design in TWENTY:
        offers, true = _columns(offered, design, count)
        shown = _mean(offers) if offers[1:] else "n/a"
        yield _row(design.name, len(offers), shown, _at_least(LEVEL, true, _mean))


def against_chance(count=4 * STUDIES):
    def passes(_, study):
        return [bool(npi.roc(study).chance.better)]

    text = (
        "The percentage of panels in which some test beats chance. The level is 2.5%, and with ten"
        f" useless tests it should be at most {USELESS_PASSES:.0%}."
    )
    yield _heading(_caption(text, count), "Design", "Beats chance")
    useless = TWENTY[-1]
    for design in (*USELESS, useless, useless._replace(name="Two useless tests", markers=2)):
        yield _row(design.name, _at_most(USELESS_PASSES, *_columns(passes, design, count)))
    one_real = useless._replace(
        name="19 useless tests and one with shift 0.9", first_means=(0, 0.9)
    )
    yield _row(one_real.name, _percent(*_columns(passes, one_real, count)))


def youden_ties(count=20_000):
    yield _heading(
        "Youden's thresholds on a symmetric problem: the true percentage right in the first group"
        f" (specificity) and in the last (sensitivity). Means of {count:,} studies (SE).",
        *("Groups", "n per group", "First", "Last", "Difference, under 1 point"),
    )
    for means, n in product((TWO, THREE), (10, 20, 30, 50)):
        random = np.random.default_rng([len(means), n])
        groups = [random.normal(mean, 1, (count, n)) for mean in means]
        cuts = npi.batch(groups, m=M, proportions=PROPORTION, thresholds="youden").thresholds
        first, last = ndtr(cuts[:, 0] - means[0]), ndtr(means[-1] - cuts[:, -1])
        yield _row(len(means), n, *map(_percent, (first, last)), _at_most(LEAN, list(first - last)))


TABLES = (
    *(error_rates, youden_error_rates, own_functions, power, coverage, coverage_of_first),
    *(prediction_intervals, few_people, bias, promises, against_chance, youden_ties),
)
