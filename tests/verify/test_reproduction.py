from collections import Counter
from dataclasses import replace

from npi_exact import verify
from npi_exact.verify import reproduction
from tests.oracles import DATA, rows

RESULT = verify.reproduce()


def test_the_count_pairs_match_a_separate_transcription():
    found = {
        (f.statement, f.scenario.proportions.split(",")[-1], f.m): f.status
        for f in RESULT.findings
        if f.kind == "counts" and f.scenario.example == "3.2"
    }
    expected = {}
    for row in rows(DATA / "expected-dystrophy.csv"):
        ours, printed = (
            f"({row[f'{p}correct_x']}, {row[f'{p}correct_y']})" for p in ("", "paper_")
        )
        if row["paper_correct_x"]:
            key = f"{row['test']}: counts {printed}", row["beta"], (int(row["m"]),)
            expected[key] = "reproduced" if ours == printed else "differs"
    assert found == expected
    assert Counter(found.values()) == {"reproduced": 175, "differs": 64}
    assert not any("attains" in finding.detail for finding in RESULT.findings)


def test_the_first_m_of_each_printed_list():
    is_optimal = {}
    for row in sorted(rows(DATA / "expected-dystrophy.csv"), key=lambda row: int(row["m"])):
        ours, printed = ((row[f"{p}correct_x"], row[f"{p}correct_y"]) for p in ("", "paper_"))
        if all(printed):
            is_optimal.setdefault((row["test"], row["beta"], printed), ours == printed)
    assert Counter(is_optimal.values()) == {True: 17, False: 1}
    ((test, _, (x, y)),) = (key for key, holds in is_optimal.items() if not holds)
    text = " ".join(str(RESULT).split())
    assert "In 17 of its 18 printed lists of m, the pair is the optimum at the list's first" in text
    assert f"(not for {test}: counts ({x}, {y}), at m" in text


def test_only_example_3_2_differs():
    differing = [f for f in RESULT.findings if f.status == "differs"]
    assert {finding.scenario.example for finding in differing} == {"3.2"}
    assert "CK over LD: weak, for some m" in [finding.statement for finding in differing]
    assert "more by 0.37" in str(RESULT)


def test_verdicts_are_computed(monkeypatch):
    claims = [
        {"kind": "gap", "test": "T1", "m": "1", "gap": [11, 12]},
        {"kind": "counts", "test": "T1", "m": "1", "counts": [10, 10]},
        {
            "kind": "indication",
            "better": "T2",
            "worse": "T1",
            "strength": "any",
            "holds": "some",
            "m": "1..3",
        },
        {"kind": "order", "better": "T2", "worse": "T1", "m": "1"},
        {"kind": "harder", "test": "T1", "m": "1", "than": "2"},
        {"kind": "sizes", "test": "T1", "m": "1", "sizes": [10, 11]},
        {"kind": "meets", "test": "T2", "m": "1", "groups": "X, Y"},
        {"kind": "misses", "test": "T1", "m": "1"},
    ]
    monkeypatch.setattr(
        reproduction, "scenarios", lambda: [replace(RESULT.scenarios[0], claims=claims)]
    )
    assert [finding.status for finding in verify.reproduce().findings] == ["differs"] * len(claims)
