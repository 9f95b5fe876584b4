import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest

import npi_exact as npi


def test_nothing_in_a_result_can_change():
    study = npi.datasets.load("dystrophy", tests="CK,LD")
    result = npi.compare(study, m=[1, 2], proportions=0.5, at={"CK": 54})
    before = result.to_dict()
    for change in (
        lambda: result.plan.m.append((3, 3)),
        lambda: result.plan.given.clear(),
        lambda: result.study.tests.pop("CK"),
        lambda: result.study.source["columns"].update(group="x"),
        lambda: result.study.source["leave_out"].append("x"),
        lambda: result.study.marker("CK").keys[0].fill(0),
        lambda: result.study.marker("CK").samples[0].keys.fill(0),
        lambda: setattr(result, "notes", ()),
    ):
        with pytest.raises((AttributeError, ValueError, FrozenInstanceError)):
            change()
    result.to_dict()["inputs"]["source"]["columns"].clear()
    assert result.to_dict() == before


def test_a_study_keeps_its_people_and_its_own_copy():
    ck = np.array([3.0, 1.0, np.nan, 2.0])
    study = npi.study({"CK": [ck, [5]], "LD": [[10, 30, 40, 20], [6]]})
    ck[:] = 0
    assert [study.marker(test).keys[0].tolist() for test in study.tests] == [
        [3, 1, 2],
        [10, 30, 20],
    ]
    assert study.paired and not npi.datasets.load("example-3.1").paired
    assert not npi.study({"A": [[1], [2]], "B": [[1, 2], [3]]}).paired


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"m": 0}, "m"),
        ({"proportions": 2}, "proportions"),
        ({"at": {"A": "x"}}, "at"),
        ({"thresholds": "best"}, "thresholds"),
        ({"inside": "nobody"}, "inside"),
        ({"m": 10**9, "data": npi.from_counts({"A": [(1, 10**9)] * 2})}, "arithmetic"),
    ],
)
def test_an_error_carries_its_option_and_no_flag(options, name):
    with pytest.raises(npi.InputError) as caught:
        npi.compare(**{"data": {"A": [[1], [2]]}, "m": 1, "proportions": 1} | options)
    assert pickle.loads(pickle.dumps(caught.value)).option == name
    assert "--" not in str(caught.value)
