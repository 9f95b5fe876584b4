"""Combining tests into one, and applying that combination to new people."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np

from npi_exact import limits
from npi_exact.analyses.options import spelt
from npi_exact.data.building import Data, Names, as_study, name_list
from npi_exact.data.combinations import Combination, Component
from npi_exact.data.names import NameIndex, expand_names
from npi_exact.data.study import Counts, Keys, Marker, Study
from npi_exact.errors import InputError, listed, one_of, option_context, short_repr
from npi_exact.floats.tails import Floats
from npi_exact.stats import weights

Method = Literal["logistic", "auc"]
# The search on the AUC can stop at a local maximum, so it runs from many starts: as many as make
# this number of people in all.
_PEOPLE_IN_SEARCHES, _MOST_SEARCHES = 120_000, 1_000


@option_context("combine")
def combine(
    data: Study | Data, tests: Names | None = None, *, name: str = "panel", by: Method = "logistic"
) -> Study:
    """Add a test to a study: a weighted sum of some of its tests.

    Every analysis then takes it as a test. Its corrected figures refit the weights in each
    resample, and come from the people left out of that.

    Parameters
    ----------
    data : Study or mapping
        A study of two groups, with all tests on the same people.
    tests : str or sequence of str, optional
        Two or more of its tests, or patterns such as `"IL*"`. By default all.
    name : str, default "panel"
        The new test's name.
    by : {"logistic", "auc"}, default "logistic"
        Logistic regression with a ridge penalty, or a search for the weights in [0, 1] that
        maximise the lower AUC (Coolen-Maturi, 2017).

    Returns
    -------
    Study
        The same study with one more test, whose formula is in its `combinations`.

    Notes
    -----
    The coefficients are fitted in floating point, and rounded to four significant digits. The score
    is rounded to 10 decimals, and from there on all is exact.

    Examples
    --------
    >>> import npi_exact as npi
    >>> study = npi.combine(npi.datasets.load("dystrophy"), ["CK", "H"], name="panel")
    >>> study.combinations["panel"].formula
    '2.098*LN(CK) + 5.823*LN(H) - 34.1647'
    """
    study = as_study(data, None, ())
    one_of("way to combine tests", by, get_args(Method))
    markers = _checked(study, tests, name, by)
    components = [_standardised(test, marker) for test, marker in markers.items()]
    columns = [
        np.concatenate(oriented_values(component, markers[component.test]))
        for component in components
    ]
    first = next(iter(markers.values()))
    times = np.concatenate(first.weights) if first.weights else np.ones(sum(first.n), np.int64)
    # Results alone, and not the order in which the tests were named, decide that of the columns.
    order = sorted(
        range(len(components)), key=lambda i: _sort_key(columns[i], times, len(first.keys[0]))
    )
    fitted_weights = _fitted(
        by, np.column_stack([columns[i] for i in order]), len(first.keys[0]), times
    )
    # Turn each weight into a coefficient on the test's own scale, with four digits. The score is
    # then computed from these, so the printed equation is the one that was analysed.
    for i, weight in zip(order, fitted_weights.tolist(), strict=True):
        sign = -1 if markers[components[i].test].decreasing else 1
        is_used = columns[i].any() and abs(weight) > 1e-9
        coefficient = float(f"{sign * weight / components[i].deviation:.4g}") if is_used else 0.0
        components[i] = components[i]._replace(coefficient=coefficient)
    # The constant centres the score. Adding 0.0 below turns -0.0 into 0.0.
    constant = round(
        -math.fsum(component.coefficient * component.mean for component in components), 4
    )
    return with_combination(study, name, Combination(by, tuple(components), constant + 0.0))


def _checked(study: Study, tests: Names | None, name: str, by: str) -> dict[str, Marker]:
    """The tests to combine, by name, if they can be combined."""
    if not isinstance(name, str) or not name.strip() or name in study.tests:
        raise InputError(f"a combination needs a name that no test has, not {short_repr(name)}")
    names, known = study._single_tests, NameIndex(study.tests)
    if tests is not None:
        typed = expand_names(name_list(tests), known, "test", study.combinations)
        names = [spelt(test, study.tests) for test in typed]
    markers = {test: study.marker(test) for test in names}
    for test in markers.keys() & study.combinations.keys():
        raise InputError(f"{short_repr(test)} is itself a combination: name its tests instead")
    if len(markers) < 2:
        raise InputError(f"a combination needs two or more tests, not only {listed(markers)}")
    if len(study.groups) != 2:
        raise InputError(f"a combination needs 2 groups, not {len(study.groups)}")
    if not study.paired:
        raise InputError("a combination needs each person's results of all its tests, not unpaired")
    limits.check_combination_size(sum(study.marker(names[0]).n), len(markers), by)
    return markers


def _standardised(test: str, marker: Marker) -> Component:
    """A test's scale, mean and standard deviation. No sum depends on the order of the rows."""
    limit_by_side = {limit.side: float(limit.number) for limit in marker.detection_limits}
    grades, is_binary = tuple(map(str, marker.grades)), bool(marker.binary_results)
    component = Component(test, grades, is_binary, limit_by_side.get(-1), limit_by_side.get(1))
    numbers, which = np.unique(
        numbers_of(component, marker, np.concatenate(marker.keys)), return_inverse=True
    )
    people = np.bincount(which, marker.weights and np.concatenate(marker.weights))
    # Positive results enter by their logarithm. A new result may be 0, and so needs a floor.
    if not grades and len(numbers) > 2 and numbers[0] > 0:
        component = component._replace(floor=float(numbers[0]) / 2)
    values = component.values(numbers)
    if abs(values).max() > 1e100:
        raise InputError(f"the results of {short_repr(test)} are too large to combine")
    mean = math.fsum(values * people) / sum(marker.n) if len(values) > 1 else float(values[0])
    # In units of the largest difference from the mean, no square underflows.
    unit = float(abs(values - mean).max())
    if unit < 1e-250 and len(np.unique(np.concatenate(marker.keys))) > 1:
        raise InputError(f"the results of {short_repr(test)} differ too little to combine")
    variance = math.fsum(((values - mean) / (unit or 1)) ** 2 * people) / sum(marker.n)
    return component._replace(mean=mean, deviation=unit * math.sqrt(variance) or 1.0)


def numbers_of(component: Component, marker: Marker, keys: Keys) -> Floats:
    """The number that each of a test's keys stands for in a combination."""
    if marker.levels is None and keys.dtype == float and not component.grades:
        return np.asarray(-keys if marker.decreasing else keys, dtype=float)
    distinct, which = np.unique(keys, return_inverse=True)
    return np.array([_number(component, marker, key) for key in distinct])[which]


def _number(component: Component, marker: Marker, key: float) -> float:
    """The number that one key stands for. An error names the first row that has it."""
    try:
        return component.number(marker.oriented(marker.reading(key)))
    except InputError as error:
        raise InputError(marker.first_row(key) + error.advice.template) from None


def _own_numbers(component: Component, marker: Marker, group: int) -> Floats:
    """A group's numbers, each from that person's result alone: not tied with another's limit."""
    if marker.as_reported is None or component.grades:
        return numbers_of(component, marker, marker.keys[group])
    numbers = marker.as_reported[group].astype(float)
    # A word such as "undetectable" is stored as an infinity, and counts as the limit on its side.
    for side, limit in (-1, component.low), (1, component.high):
        if (is_word := numbers == side * np.inf).any():
            if limit is None:
                row = "" if marker.rows is None else f"row {marker.rows[group][is_word].min()}: "
                raise InputError(
                    f"{row}a result of {short_repr(component.test)} is a word for one beyond all"
                    " others, and the combination knows no limit for it; give its number"
                )
            numbers[is_word] = limit
    return numbers


def oriented_values(
    component: Component, marker: Marker, keys: Sequence[Keys] | None = None
) -> list[Floats]:
    """Standardised values that should rise with the groups: of each group, or of other `keys`."""
    sign = -1 if marker.decreasing else 1
    by_group = (
        component.values(numbers_of(component, marker, group)) for group in keys or marker.keys
    )
    return [sign * (values - component.mean) / component.deviation for values in by_group]


def _sort_key(column: Floats, times: Counts, n_first: int) -> tuple[float, float]:
    """The first group's mean and mean square, which neither units nor the rows' order change."""
    first_group, people = column[:n_first], times[:n_first]
    mean = np.average(first_group, weights=people)
    mean_square = np.average(first_group**2, weights=people)
    return round(mean, 9), round(mean_square, 9)


def _fitted(by: str, values: Floats, n_first: int, times: Counts) -> Floats:
    """The weights of the columns of `values`, by logistic regression or by the best search.

    The first `n_first` rows are the first group, and each row stands for so many `times` a person.
    """
    if by == "logistic":
        (fitted,) = weights.by_logistic_regression(values, n_first, times[np.newaxis], 1e-11)
        return np.asarray(fitted)
    searches = min(max(_PEOPLE_IN_SEARCHES // int(times.sum()), 1), _MOST_SEARCHES)
    fitted, pairs_in_order = weights.by_auc(
        values, n_first, np.tile(times, (searches, 1)), stream=0
    )
    return np.asarray(fitted[pairs_in_order.argmax()])


def with_combination(study: Study, name: str, combination: Combination) -> Study:
    """The study, with a further test whose results are a combination's scores."""
    markers = {component: study.marker(component.test) for component in combination.components}
    by_group = [
        {
            component.test: _own_numbers(component, marker, group)
            for component, marker in markers.items()
        }
        for group in range(len(study.groups))
    ]
    scores = tuple(map(combination._scores, by_group))
    notes = [
        f"{name} takes the logarithm of {component.floor:.15g}, half the smallest"
        f" {component.test} that it was fitted to, for any smaller result."
        for component in combination.components
        if component.floor is not None
        and any(
            component.within_limits(numbers[component.test]).min() < component.floor
            for numbers in by_group
        )
    ]
    marker = Marker(scores, decreasing=False, weights=next(iter(markers.values())).weights)
    return replace(
        study,
        notes=(*study.notes, *notes),
        tests={**study.tests, name: marker},
        combinations={**study.combinations, name: combination},
    )


@option_context("at")
def with_combinations_of(first: Study, study: Study) -> Study:
    """The study, with the combinations that were fitted on the `first` one."""
    for name, combination in first.combinations.items():
        if name in study.tests and name not in study.combinations:
            continue  # Its scores were worked out elsewhere.
        if lacking := [test for test in combination.weights if test not in study.tests]:
            note = f"The combination {name} is left out, as these data lack {', '.join(lacking)}."
            study = replace(study, notes=(*study.notes, note))
        elif not study.paired:
            raise InputError(f"the combination {short_repr(name)} needs paired tests")
        else:
            study = with_combination(study, name, replace(combination, is_fitted=False))
    return study


def scores_of(study: Study, name: str, results: Any) -> Floats:
    """A combination's scores for new people, from a mapping or a data frame of their results.

    A person with a missing result has the score NaN.
    """
    combination, numbers = study.combinations[name], {}
    columns = list(results if isinstance(results, Mapping) else results.columns)
    for component in combination.components:
        if component.test not in columns:
            raise InputError(
                f"to classify by {short_repr(name)}, give {short_repr(component.test)} too"
            )
        column = results[component.test]
        if isinstance(column, str) or not np.iterable(column):
            raise InputError(f"give the results of {short_repr(component.test)} as a list")
        readings = map(study.marker(component.test).parse_result, column)
        numbers[component.test] = np.array(
            [np.nan if x is None else component.number(x) for x in readings]
        )
    if len(sizes := set(map(len, numbers.values()))) > 1:
        raise InputError(
            f"every test needs one result for each person, not {listed(sorted(sizes))}"
        )
    return combination._scores(numbers)
