"""Combined tests: a seeded simulation where the truth is known, and the cost of refitting."""

import math

import numpy as np
from scipy.special import ndtr

import npi_exact as npi
from tests.benchmarks.measuring import Row, faster, normal, peak_megabytes, within
from tests.benchmarks.simulation import (
    COVERAGE,
    RESAMPLES,
    Design,
    _at_least,
    _at_most,
    _columns,
    _covers,
    _heading,
    _mark,
    _mean,
    _row,
)

STUDIES, FIRM, BIAS, CHANCE = 400, 0.07, 0.03, 0.05


def _panel(markers, n, shift=0, correlation=0):
    name = f"{markers} markers, shift {shift}, correlation {correlation}, n = {n}"
    return Design(name, n, (0, shift), markers=markers, correlation=correlation)


USELESS = _panel(4, 30), _panel(30, 30), _panel(40, 15), _panel(30, (60, 15))
USEFUL = _panel(4, 30, 0.8), _panel(4, 100, 1.2, 0.5), _panel(30, 30, 0.3), _panel(4, 30, 1.5)


def _caption(text):
    return f"{text} A row has {STUDIES} studies, each with `resample={RESAMPLES}` (SE)."


def _is_firm_for_panel(result):
    (verdict,) = (each for each in result.comparisons if set(each.tests) == {"t1", "panel"})
    return verdict.firm and verdict.better == "panel"


def _leads_in_opening(result):
    (lead,) = result.rankings[0].combinations
    return lead.is_ahead and lead.p_value is not None and lead.p_value <= 0.05


def _claims(design, study):
    study = npi.combine(study)
    roc, compared = npi.roc(study, resample=RESAMPLES), design.compare(study)
    panel = roc.results[-1]
    return (
        *(float(panel.empirical), float(panel.held_out.empirical), "panel" in roc.chance.better),
        *map(_is_firm_for_panel, (roc, compared)),
        *map(_leads_in_opening, (roc, compared)),
    )


def useless_combinations():
    text = (
        f"Useless markers combined. The held-out AUC should be within {BIAS} of 0.5. The rest are"
        f" percentages: better than chance in at most {CHANCE:.1%}, and firmly better than one"
        f" marker, or in the opening than the best, in at most {FIRM:.0%}."
    )
    columns = "AUC", "Held out", "Beats chance", "`roc`", "`compare`"
    yield _heading(_caption(text), "Design", *columns, "`roc`, opening", "`compare`, opening")
    for design in USELESS:
        apparent, held_out, chance, *firm = _columns(_claims, design, STUDIES)
        unbiased = f"{_mean(held_out)} {_mark(abs(np.mean(held_out) - 0.5) - BIAS, held_out)}"
        rates = _at_most(CHANCE, chance), *(_at_most(FIRM, x) for x in firm)
        yield _row(design.name, _mean(apparent), unbiased, *rates)


def _estimates(design, study):
    study = npi.combine(study)
    combination = study.combinations["panel"]
    assert not any(own.logged for own in combination.components)
    # A weighted sum of normal results is normal.
    w, shared = np.array(list(combination.weights.values()), float), design.correlation
    variance = (1 - shared) * w @ w + shared * w.sum() ** 2
    true = ndtr(design.means[1] * w.sum() / math.sqrt(2 * variance))
    roc = npi.roc(study, resample=RESAMPLES)
    panel = roc.results[-1]
    covered = _covers(panel.held_out.interval, true)
    return true, float(panel.held_out.empirical), covered


def combination_coverage():
    text = (
        "The fitted formula's true AUC, and the coverage of its held-out 95% interval, which should"
        f" be at least {COVERAGE:.0%}."
    )
    columns = "True AUC", "Held out", "Coverage"
    yield _heading(_caption(text), "Design", *columns)
    for design in USEFUL:
        true, held_out, covered = _columns(_estimates, design, STUDIES)
        cells = _mean(true), _mean(held_out), _at_least(COVERAGE, covered)
        yield _row(design.name, *cells)


TABLES = useless_combinations, combination_coverage


def _markers(n):
    return {f"t{seed}": normal(n, (0, 0.8), seed) for seed in range(4)}


def _held_out_auc(data, resample=1000, by="logistic"):
    return lambda: npi.roc(npi.combine(data, by=by), resample=resample).results[-1].held_out


def _with_scikit_learn(data):
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    x = np.column_stack([np.concatenate(groups) for groups in data.values()])
    n, random, areas = len(x) // 2, np.random.default_rng(0), []
    y = np.repeat([0, 1], n)
    for _ in range(1000):
        drawn = random.integers(n, size=2 * n) + n * y
        left_out = np.bincount(drawn, minlength=2 * n) == 0
        z = (x - x[drawn].mean(axis=0)) / x[drawn].std(axis=0)
        model = LogisticRegression().fit(z[drawn], y[drawn], np.full(len(drawn), 0.25))
        areas.append(roc_auc_score(y[left_out], model.decision_function(z[left_out])))
    return np.mean(areas)


def combinations():
    data, dystrophy = _markers(200), npi.datasets.load("dystrophy")
    ours, case = _held_out_auc(data), "The held-out AUC of four markers combined, n = 200"

    def report():
        return str(npi.roc(npi.combine(data)))

    def theirs():
        return _with_scikit_learn(data)

    yield faster(f"{case}, against scikit-learn", ours, theirs, 20, rounds=2)
    yield faster("The same, with the whole report", report, theirs, 20, rounds=2)
    yield within("The same, n = 2,000 over 200", _held_out_auc(_markers(2000)), ours, 15, rounds=3)
    many, few = (peak_megabytes(_held_out_auc(data, count)) for count in (20_000, 2000))
    case = "Its peak memory, 20,000 resamples over 2,000"
    yield Row(case, f"{many:.3g} MB", f"{few:.3g} MB", many / few, most=1.5)
    runs = (lambda by=by: str(npi.roc(npi.combine(dystrophy, by=by))) for by in ("auc", "logistic"))
    yield within("`roc` on `dystrophy`, combined by `auc` over the default", *runs, 30, rounds=3)
