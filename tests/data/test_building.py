"""Studies from lists, arrays and tables of counts."""

import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas
import polars
import pyarrow
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import npi_exact as npi
from npi_exact.data.building import from_frequencies
from tests.data.reading import refused, values

BIG = 2**60
MAKERS = [
    list,
    iter,
    lambda items: np.array(items, object),
    lambda items: pandas.array(items),
    lambda items: pandas.Series(pandas.array(items)),
    lambda items: pandas.Series(pandas.array(items)).astype("category"),
    polars.Series,
    pyarrow.array,
    lambda items: pyarrow.chunked_array([pyarrow.array(items)]),
    lambda items: pyarrow.array(items).dictionary_encode(),
]


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize(
    ("low", "high"),
    [(0.1, 0.3), (1, 2), (BIG + 1, BIG + 2), (False, True), ("neg", "pos"), ("<1", "2")],
)
def test_any_kind_of_column(make, low, high):
    study = npi.study({"x": [make([low, None, high]), make([high])]})
    assert values(study) == {"x": [[str(low), str(high)], [str(high)]]} and study.left_out == 1


ORDERED = [
    lambda items: pandas.Categorical(items, [3, 2, 1], ordered=True),
    lambda items: pandas.Series(pandas.Categorical(items, [3, 2, 1], ordered=True)),
    lambda items: polars.Series(list(map(str, items)), dtype=polars.Enum(["3", "2", "1"])),
    lambda items: pyarrow.array(pandas.Categorical(items, [3, 2, 1], ordered=True)),
]


@pytest.mark.parametrize("make", ORDERED)
def test_a_declared_order_holds(make):
    study = npi.study({"x": [make([3, 3]), make([1, 2])]})
    assert values(study) == {"x": [["3", "3"], ["2", "1"]]}
    assert npi.roc(study).results[0].empirical == 1
    assert (
        npi.roc(npi.study({"x": [make([3]), make([1])]}, levels="1,2,3")).results[0].empirical == 0
    )


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([["none", 1], [2, 3]], "group 'group 1', position 0: 'none' may be a result"),
        ([[1], [2, "high"]], "group 'group 2', position 1: 'high' cannot be used"),
        ([[1, True], [2]], "position 1: 'True' cannot be used"),
        ([ORDERED[0]([3]), pandas.Categorical([1], [1, 2, 3], True)], "different categories"),
        ([ORDERED[0]([3]), [4]], "is not among"),
    ],
)
def test_what_has_no_order_is_refused(groups, message):
    with refused(message):
        npi.study({"x": groups})


_NEAR = st.builds(
    lambda base, step, kind: kind(Decimal(base) + step * Decimal("1e-20")),
    st.sampled_from(["0.1", "0.3", "1"]),
    st.integers(-2, 2),
    st.sampled_from([Fraction, str, Decimal, float, np.float32]),
)


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(_NEAR, min_size=1, max_size=8), st.lists(_NEAR, min_size=1, max_size=8))
def test_keys_sort_as_the_exact_results_do(first, second):
    marker = pickle.loads(pickle.dumps(npi.study({"x": [first, second]}).tests["x"]))
    exact = [Fraction(str(result)) for result in first + second]
    keys = np.concatenate(marker.keys)
    assert [marker.reading(key).number for key in keys] == exact
    assert np.less.outer(keys, keys).tolist() == [[a < b for b in exact] for a in exact]


def test_the_users_arrays_are_left_alone():
    for last in (3.0, np.nan):
        first, second = np.array([1.0, 2.0]), np.array([4.0, last])
        npi.study({"x": [first, second]}, decreasing="x")
        frame = pandas.DataFrame({"g": [1, 2], "x": first}, copy=False)
        npi.read(frame, group="g", order=[1, 2], tests="x", decreasing="x")
        assert first.tolist() == [1, 2] and first.flags.writeable and second[0] == 4


def test_a_table_of_counts_per_grade():
    study = from_frequencies({"x": [[30, 8, 2, 0], np.array([3, 7, 20, 0])]}, levels="-,+,++,+++")
    assert study.tests["x"].n == (40, 30) and not study.paired
    assert npi.roc(study).results[0].empirical == Fraction(30 * 27 + 8 * 20 + 93, 1200)
    for rows, message in (
        ([[1, 2], [1]], "a count for each of 2 grades"),
        ([[1, -2], [1, 1]], "at least 0"),
        (pandas.DataFrame([[1, 2], [3, 4]], columns=[1, 2]), "not as a data frame"),
        ([[0, 0], [1, 1]], "'group 1' is empty"),
        ([[10**9, 1], [1, 1]], "1,000,000,000 people"),
    ):
        with refused(message):
            from_frequencies({"x": rows})


def test_labelled_counts_go_by_their_labels():
    rows = [pandas.Series(list("aaab")).value_counts(), pandas.Series(list("abbbb")).value_counts()]
    expected = npi.roc(from_frequencies({"x": [[3, 1, 0], [1, 4, 0]]}, levels="a,b,c")).to_dict()
    for table in (rows, [dict(row) for row in rows], [pandas.Series([3, 1, 0]), [1, 4, 0]]):
        assert npi.roc(from_frequencies({"x": table}, levels="a,b,c")).to_dict() == expected
    with pytest.raises(npi.InputError, match="are labelled 'a', 'b': name each"):
        from_frequencies({"x": rows})
