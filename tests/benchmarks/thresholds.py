"""The other threshold methods, paired totals and the float path, against the default."""

import npi_exact as npi
from tests.benchmarks.measuring import MEANS, comparing, faster, normal, within

_METHODS = ["npi-youden", "npi-youden-upper", "liu", "pairwise", "specificity=0.9"]


def methods():
    for power, held, rounds in ((3, False, 7), (3, True, 2), (6, False, 2)):
        groups = normal(10**power, MEANS[2])
        name = ", with held-out bounds" if held else ""
        for method in _METHODS:
            runs = (comparing(groups, thresholds=x, held_out=held) for x in (method, "lower"))
            yield within(f"`{method}` over `lower`, n = 10^{power}{name}", *runs, 5, rounds)


def paired_totals():
    study = npi.datasets.load("dystrophy", tests="CK,LD")
    runs = (
        lambda m=m: npi.totals(study, m=m, weights=(2, 1), held_out=False).to_dict()
        for m in (1000, 100)
    )
    yield within("Paired totals, m = 1,000 over 100", *runs, 100)


def float_search():
    for power in (2, 3, 4, 5):
        groups = normal(10**power, MEANS[2])
        runs = (comparing(groups, arithmetic=kind) for kind in ("float", "exact"))
        yield within(f"Float path over exact, n = 10^{power}", *runs, 1.2, rounds=15)
    runs = (comparing(groups, m=10**5, arithmetic=kind) for kind in ("float", "exact"))
    yield faster("Float path against exact, n = m = 10^5", *runs, 10)
