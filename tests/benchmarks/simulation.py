"""A seeded simulation of the bootstrap and of Youden's ties, on markers whose truth is known.

Results are normal with variance 1. True values come from the normal and binomial distributions,
and not from the package. Each case has its own stream, so adding a case changes no other.
"""

import math
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, ndtr
from scipy.stats import binom

import npi_exact as npi

STUDIES = 400
M, REQUIRED = 10, 7
CRITERION = {"m": M, "proportions": REQUIRED / M}
TWO, THREE = (0, 1.2), (0, 1.5, 3)
GRADE_LIMITS = np.array([-0.6, 0.2, 1.0, 1.8])
MOST_FIRM, MOST_LEAN = 0.06, 0.01


class Design(NamedTuple):
    """A study with `n` people in each group. `means` has each marker's mean in each group."""

    n: int
    means: tuple = (TWO, TWO)
    correlation: float = 0.5
    paired: bool = True
    graded: bool = False
    two_sided: bool = False  # The second group is shifted up or down at random.

    def studies(self, case, count):
        random = np.random.default_rng(list(f"{case} {self.n}".encode()))
        means = np.array(self.means)[:, :, np.newaxis]
        shared = self.correlation if self.paired else 0
        for _ in range(count):
            results = means + math.sqrt(shared) * random.normal(size=(means.shape[1], self.n))
            results += math.sqrt(1 - shared) * random.normal(size=results.shape)
            if self.two_sided:
                results[:, 1] *= random.choice((-1, 1), self.n)
            if self.graded:
                results = GRADE_LIMITS.searchsorted(results)
            tests = {f"t{i}": list(groups) for i, groups in enumerate(results, 1)}
            yield npi.study(tests, paired=self.paired)


def simulation():
    for table in (_equal_markers, _power, _held_out_error, _best_of_many, _fitted_lead, _ties):
        yield from table()
        yield ""


def _heading(caption, *columns):
    rule = "|:--" + "|--:" * (len(columns) - 1) + "|"
    return f"{caption}\n\n{_row(*columns)}\n{rule}"


def _row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def _standard_error(values):
    return np.std(values, ddof=1) / math.sqrt(len(values))


def _mean(values):
    return f"{np.mean(values):.3f} ({_standard_error(values):.3f})"


def _percent(values):
    return f"{100 * np.mean(values):.1f} ({100 * _standard_error(values):.1f})"


def _rmse(errors):
    rmse = math.sqrt(np.mean(errors**2))
    return f"{rmse:.3f} ({_standard_error(errors**2) / (2 * rmse):.3f})"


def _against(most, values):
    """An excess that chance could explain is told apart from a miss."""
    excess = abs(np.mean(values)) - most
    if excess <= 1e-12:
        return "met"
    return "over, within 2 SE" if excess <= 2 * _standard_error(values) else "MISSED"


def _compare(study, **options):
    return npi.compare(study, **CRITERION, **options).comparisons[0]


def _totals(study, **options):
    return npi.totals(study, m=M, **options).comparisons[0]


def _auc(study):
    return npi.roc(study).comparisons[0]


def _partial_auc(study):
    return npi.roc(study, fpr=0.25).comparisons[0].partial


def _strong(verdicts):
    """A lead in `totals` has no indication."""
    if not hasattr(verdicts[0], "indication"):
        return "none given"
    return _percent([verdict.indication == "strong" for verdict in verdicts])


def _equal_markers():
    yield _heading(
        f"Two equal markers: the percentage of {STUDIES} studies with a verdict either way, and its"
        f" Monte Carlo standard error (SE). Unless stated, they are paired with correlation 0.5 and"
        f" shifted by {TWO[1]}, and {REQUIRED} of m = {M} must be right.",
        *("Case", "n per group", "Strong", "Firm", f"At most {MOST_FIRM:.0%}"),
    )
    given = {"t2": TWO[1] / 2}
    for case, analysis, design in (
        *(("`compare`", _compare, Design(n)) for n in (20, 50, 200)),
        *(("`compare`, unpaired", _compare, Design(n, paired=False)) for n in (50, 200)),
        *(("`compare`, five grades", _compare, Design(n, graded=True)) for n in (50, 200)),
        *(("`compare`, shift 3", _compare, Design(n, ((0, 3),) * 2)) for n in (20, 50)),
        ("`compare`, three groups 1.5 apart", _compare, Design(30, (THREE,) * 2)),
        (
            "`compare`, `inside`, shift 2 either way",
            partial(_compare, inside="group 1"),
            Design(30, ((0, 2),) * 2, two_sided=True),
        ),
        ("`compare`, one threshold given", partial(_compare, at=given), Design(50)),
        *(("`roc`, AUC", _auc, Design(n)) for n in (20, 100)),
        ("`roc`, VUS, groups 1.5 apart", _auc, Design(30, (THREE,) * 2)),
        ("`roc`, partial AUC to 0.25", _partial_auc, Design(50)),
        ("`totals`, paired", _totals, Design(50)),
        *(("`totals`, independent", _totals, Design(n, paired=False)) for n in (50, 200)),
        ("`totals`, one threshold given", partial(_totals, at=given), Design(50)),
    ):
        verdicts = list(map(analysis, design.studies(case, STUDIES)))
        firm = [verdict.firm for verdict in verdicts]
        yield _row(case, design.n, _strong(verdicts), _percent(firm), _against(MOST_FIRM, firm))


def _power(count=STUDIES // 2):
    yield _heading(
        f"Shifts of 1.7 against 1.0, with correlation 0.5: the percentage of {count} studies (SE).",
        *("Analysis", "n per group", "Firm for the better marker", "Firm for the worse"),
    )
    analyses = {"`compare`": _compare, "`roc`, AUC": _auc, "`totals`": _totals}
    for (case, analysis), n in product(analyses.items(), (50, 100)):
        verdicts = map(analysis, Design(n, ((0, 1.7), (0, 1))).studies("power", count))
        firm = np.array([verdict.better if verdict.firm else "" for verdict in verdicts])
        yield _row(case, n, _percent(firm == "t1"), _percent(firm == "t2"))


def _true_proportions(result, means, graded=False):
    """The specificity and the sensitivity in the population, at a result's threshold."""
    cut = float(str(result.thresholds[0].value))
    if graded:
        grades_below = np.searchsorted(range(len(GRADE_LIMITS) + 1), cut, "right")
        cut = [-np.inf, *GRADE_LIMITS, np.inf][grades_below]
    return ndtr([cut - means[0], means[1] - cut])


def _true_probability(result, means, graded=False, required=REQUIRED):
    return bdtrc(required - 1, M, _true_proportions(result, means, graded)).prod()


def _ends(*bounded):
    return [float(end) for bounds in bounded for end in (bounds.lower, bounds.upper)]


def _held_out_error(each=100):
    sizes, shifts = (20, 50, 150), (0.6, 1.2, 1.8, 2.4)
    yield _heading(
        f"The bounds' midpoint less the true probability at the fitted threshold (SE). A row has"
        f" {each * len(shifts)} studies, {each} at each of the shifts {shifts}.",
        *("Thresholds", "n per group", "Bias, uncorrected", "Bias, held out"),
        *("RMSE, uncorrected", "RMSE, held out"),
    )
    for method, graded, n in product(("lower", "youden"), (False, True), sizes):
        errors = []
        for shift in shifts:
            for study in Design(n, ((0, shift),), graded=graded).studies(f"error {shift}", each):
                (result,) = npi.compare(study, **CRITERION, thresholds=method).results
                midpoints = np.reshape(_ends(result, result.held_out), (2, 2)).mean(axis=1)
                errors.append(midpoints - _true_probability(result, (0, shift), graded))
        case, columns = f"`{method}`{', five grades' * graded}", np.transpose(errors)
        yield _row(case, n, *map(_mean, columns), *map(_rmse, columns))


_BOUNDS_COLUMNS = "True", "Lower", "Upper", "Held-out lower", "Held-out upper"


def _best_of_many(count=40, markers=50):
    yield _heading(
        f"The best of {markers} useless, independent markers: means of {count} studies (SE).",
        *("Criterion", "n per group", *_BOUNDS_COLUMNS),
    )
    design = Design(30, ((0, 0),) * markers, correlation=0)
    for required in (7, 6, 5):
        rows = []
        for study in design.studies("useless", count):
            result = npi.compare(study, m=M, proportions=required / M)
            (ranking,) = result.rankings
            best = result.performance(ranking.order[0])
            true = _true_probability(best, (0, 0), required=required)
            rows.append([true, *_ends(best, ranking.held_out)])
        yield _row(f"{required} of {M}", design.n, *map(_mean, np.transpose(rows)))


def _true_lead(results):
    """The probability that the first of two independent markers gets more people right."""
    first, second = (
        np.convolve(*binom.pmf(range(M + 1), M, _true_proportions(result, TWO)[:, np.newaxis]))
        for result in results
    )
    return np.tril(np.outer(first, second), -1).sum()


def _fitted_lead(count=STUDIES // 2):
    yield _heading(
        "`totals`: the probability that a fitted marker gets more right than an equal, uncorrelated"
        f" one at its best cut-off. Means of {count} studies (SE).",
        *("Bounds", "n per group", *_BOUNDS_COLUMNS),
    )
    for paired, n in product((True, False), (30, 100)):
        rows = []
        for study in Design(n, correlation=0, paired=paired).studies("lead", count):
            result = npi.totals(study, m=M, at={"t2": TWO[1] / 2})
            (lead,) = result.comparisons
            rows.append([_true_lead(result.results), *_ends(lead.greater, lead.held_out.greater)])
        yield _row("Paired" if paired else "Independent", n, *map(_mean, np.transpose(rows)))


def _ties(count=20_000):
    yield _heading(
        "Youden's thresholds on a symmetric problem: the true percentage right in the first group"
        f" (specificity) and in the last (sensitivity). Means of {count:,} studies (SE).",
        *("Groups", "n per group", "First", "Last", "Difference", "Under 1 point"),
    )
    for means, n in product((TWO, THREE), (10, 20, 30, 50)):
        random = np.random.default_rng([len(means), n])
        groups = [random.normal(mean, 1, (count, n)) for mean in means]
        cuts = npi.batch(groups, **CRITERION, thresholds="youden").thresholds
        first, last = ndtr(cuts[:, 0] - means[0]), ndtr(means[-1] - cuts[:, -1])
        shown = map(_percent, (first, last, first - last))
        yield _row(len(means), n, *shown, _against(MOST_LEAN, first - last))
