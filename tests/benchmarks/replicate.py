"""Reproducibility, and the size of a new study."""

import math
import sys
from fractions import Fraction
from functools import partial

import npi_exact as npi
from tests.benchmarks.measuring import Row, faster, normal, process, race, shown, within

# Linux's own figure, as `getrusage` would inherit this process's peak.
PEAK = """
import npi_exact as npi
from tests.benchmarks.measuring import normal
npi.reproducibility.{}
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def plain_rank_sum(x, y, m, critical):
    """Whole polynomials, each packed into one Python integer."""
    total = math.comb(len(x) + m, m) * math.comb(len(y) + m, m)
    width, bounds = total.bit_length(), []
    for x_end, y_end in ((math.inf, -math.inf), (-math.inf, math.inf)):
        table = [[0] * (m + 1) for _ in range(m + 1)]
        table[0][0] = 1
        for _, is_y in sorted([(v, False) for v in (*x, x_end)] + [(v, True) for v in (*y, y_end)]):
            for a in range(not is_y, m + 1):
                for b in range(is_y, m + 1):
                    table[a][b] += table[a][b - 1] << width * a if is_y else table[a - 1][b]
        counts = (table[m][m] >> width * u & (1 << width) - 1 for u in range(critical, m * m + 1))
        bounds.append(Fraction(sum(counts), total))
    return npi.Bounds(*bounds)


def new_studies():
    x, y = normal(40, (0, 0.6))
    ours = partial(npi.reproducibility.rank_sum, x, y)
    plain = partial(plain_rank_sum, x, y, 40, ours().future_critical)
    assert ours().rejection == plain()
    yield faster("The rank sum, n = m = 40, and whole polynomials", ours, plain, 4, rounds=3)

    for case, call in (
        ("The rank sum, n = m = 80", "rank_sum(*normal(80, (0, 0.6)))"),
        ("The rank sum, n = 1,000, m = 30", "rank_sum(*normal(1000, (0, 0.6)), m=30)"),
        ("The signed rank, n = m = 200", "signed_rank(*normal(200, (0.2,)))"),
    ):
        run, runs = process(sys.executable, "-c", PEAK.format(call)), []
        (seconds,) = race(lambda run=run, runs=runs: runs.append(run()), rounds=1)
        peak = int(runs[0].stdout) * 1024
        yield Row(f"{case}, in GB", shown(seconds), f"{peak / 1e6:.0f} MB", peak / 1e9, most=2)

    def report(n):
        return lambda: str(npi.replicate({"A": normal(n, (0, 0.3))}))

    for n in (120, 300):
        case = f"`replicate` by sampled orderings, n = {10 * n:,} over {n}"
        yield within(case, report(10 * n), report(n), 15, rounds=2)

    small, large = ["70/82", "32/38"], ["850/1000"] * 2
    for counts, goal in ((small, 0.6), (small, 0.752), (large, 0.82)):
        pilot = npi.from_counts({"A": counts})
        search = partial(npi.replicate, pilot, goals=goal, power=0.8)
        m = search().results[0].m[0]
        once = partial(npi.replicate, pilot, goals=goal, m=m)
        yield within(
            f"The search from {counts[0]} for m = {m:,}, over that m alone",
            search,
            once,
            100,
            rounds=3,
        )
