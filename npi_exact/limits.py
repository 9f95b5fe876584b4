"""Sizes past which a request is refused at once. All lie well above real use."""

import math
from collections.abc import Sequence
from itertools import count

from npi_exact.errors import InputError, option, short_repr

FILE_BYTES = 4 * 2**30
NUMBER_DIGITS = 1_000
NUMBER_EXPONENT = 1_000
FUTURE_SIZE = 10**9
SWEEP_LENGTH = 100_000
FLOAT_SIZE = 10**7
FLOAT_DIGITS = 20
REFERENCE_SIZE = 50_000
REFERENCE_POINTS = 2_000
# A reference grid's work, in small rows of Equation (3).
REFERENCE_WORK = 150_000
# Beyond so many tests, a report ranks them, and JSON and CSV leave out the pairs.
TESTS_IN_PAIRS, TESTS_IN_STORED_PAIRS = 12, 32
VERDICTS = 3 * 10**6
# The leads of one test over another, in `totals` and `accuracy`.
LEADS = 200_000
# Unasked, a test gets the most resamples within so many draws, or none if that is too few.
DEFAULT_DRAWS, MOST_DEFAULT_RESAMPLES, FEWEST_DEFAULT_RESAMPLES = 10**7, 1_000, 200
FEWEST_RESAMPLES, MOST_RESAMPLES = 100, 10**6
# A request's `resampling_work` over all its resamples: unasked, and at most.
DEFAULT_RESAMPLING_WORK, RESAMPLING_WORK = 4 * 10**9, 5 * 10**10
# A combination's tests, and its people times tests: by logistic regression, and by the AUC.
COMBINED_TESTS, COMBINED_RESULTS = 300, 2 * 10**7
COMBINED_TESTS_BY_AUC, COMBINED_RESULTS_BY_AUC = 40, 10**5
PANELS = 120
# Of a test's equal optima, so many are listed.
OTHER_OPTIMA = 100
TIED_CANDIDATES = 5_000
# A researcher's own functions. The cells of a criterion's table, for one m and over a sweep.
CRITERION_CELLS, CRITERION_CELLS_IN_ALL = 1_100_000, 10**7
# The choices of thresholds that are tried for one test, and their terms of a criterion's table.
CHOICES, CHOICES_BY_FUNCTION, CRITERION_TERMS = 10**7, 2 * 10**6, 10**10
# The most tuples of correct counts whose scores are kept in one array.
SCORE_TABLE = 2**22

# The exact path's work follows the length of C(n + m, n): each one, and all of a request's.
EXACT_BITS = 4 * 10**6
EXACT_BITS_IN_ALL = 5 * 10**8
# All the numbers of one distribution: of a count, an order statistic or a weighted total.
DISTRIBUTION_BITS = 4 * 10**9
# An event: its ways of ordering order statistics, the numbers that list one sample's cases, and
# the tests of a condition over all combinations of cases.
EVENT_ALTERNATIVES = 2_000
EVENT_TABLE = 3 * 10**7
EVENT_TESTS = 10**10
# Elimination gives way to those tables past so many conjunctions, or bits of arithmetic.
EVENT_CONJUNCTIONS, EVENT_ELIMINATION_BITS = 200, 4 * 10**10
# Multiplications of machine words in one call of `select`.
SELECTION_STEPS = 5 * 10**10
# Censored times: the people of one group, and the bits of all the terms for one m and v.
CENSORED_PEOPLE, CENSORED_BITS = 2 * 10**6, 10**9
# A new study: the largest size that is searched for, the trials of a binomial test at p = 1/2, and
# the values of a signed-rank test.
STUDY_SIZE, BINOMIAL_TRIALS, SIGNED_RANKS = 20_000, 200_000, 1_000
# A rank test's table of polynomials: its bits, and those that a request adds in all. Then the steps
# to a rank sum's null distribution.
RANK_TABLE_BITS, RANK_BITS_ADDED, RANK_SUM_NULL_STEPS = 7 * 10**9, 4 * 10**12, 10**9
RANK_SUM_PEOPLE = 10**7
# A sample of orderings: how many by default, the past and future people of one, and those of all.
SAMPLED_ORDERINGS, ORDERING_PEOPLE, SAMPLED_PEOPLE = 20_000, 10**6, 2 * 10**10
# The steps to the null distribution of a rank test on tied data.
TIED_RANK_STEPS = 10**7
CONJECTURE_CASES = 10**7
# The prover: its default processor time, the monomials of one polynomial, and the
# largest factorial or power that it works out.
PROOF_SECONDS, PROOF_MONOMIALS, PROOF_CONSTANT = 5, 20_000, 20_000
# Even a short number costs this much, in the lists and dicts that it passes through.
_BITS_TO_HOLD_A_NUMBER = 4_000
_FLOAT_PATH = f"take the float path with {option('arithmetic', 'float')}"


def check_limit(size: int, limit: int, rule: str, advice: str = "") -> None:
    """Refuse a `size` past its `limit`. The `rule` says so, with `{}` for the limit."""
    if size > limit:
        asked = f"{size:,}" if size < 10**30 else short_repr(size)
        refusal = f"{rule.format(f'{limit:,}')}, not {asked}"
        raise InputError(f"{refusal}: {advice}" if advice else refusal)


def binomial_bits(n: int, m: int) -> int:
    """Roughly the length of C(n + m, n), to size a job before starting it."""
    few, many = sorted((n, m))
    if few == 0:
        return 1
    # Sizes that floats cannot hold get a cruder estimate, in integers.
    if many > few << 50:
        return few * ((many // few).bit_length() + 1)
    if few > 1 << 50:
        return 2 * few
    # The entropy bound: (n + m) H(n / (n + m)) bits.
    return int(few * math.log2(1 + many / few) + many * math.log1p(few / many) / math.log(2)) + 1


def _is_within_reach(n: int, m: int) -> bool:
    """Whether counting the orderings takes seconds at most, and n + m fits GMP's machine words."""
    return binomial_bits(n, m) <= EXACT_BITS and n + m < 2**63


def check_fraction_size(
    n: int, m: int, count: int, advice: str = "npi_exact.floats has the float path"
) -> None:
    """Refuse `count` fractions over C(n + m, n), if they are too long."""
    if binomial_bits(n, m) * count > DISTRIBUTION_BITS or not _is_within_reach(n, m):
        raise InputError(
            f"n = {short_repr(n)} with m = {short_repr(m)} is too large for exact arithmetic;"
            f" {advice}"
        )


def check_exact_size(
    n: Sequence[int], m: Sequence[int], searches: int, advice: str = _FLOAT_PATH
) -> None:
    """Refuse so many exact `searches` on groups of these sizes, if they could not finish."""
    once = all(map(_is_within_reach, n, m))
    if not once or sum(map(binomial_bits, n, m)) * searches > EXACT_BITS_IN_ALL:
        repeated = f", {searches:,} times over," if once else ""
        raise InputError(
            f"n = {short_repr(max(n))} with m = {max(m)}{repeated} is too large for exact"
            f" arithmetic; {advice}"
        )


def check_sweep_length(length: int, typed: object) -> None:
    if length > SWEEP_LENGTH:
        raise InputError(f"a sweep has at most {SWEEP_LENGTH:,} values, not {short_repr(typed)}")


def check_totals_size(
    n: Sequence[int], m: Sequence[int], weights: Sequence[int], times: int
) -> None:
    """Refuse distributions of weighted totals that would not fit in memory, or take too long."""
    # A group's difference runs from -m to m. All groups but the heaviest are convolved, which gives
    # at most so many distinct totals.
    spans = [2 * size + 1 for size in m]
    convolved = sorted(zip(weights, spans, strict=True))[:-1]
    values = min(sum(w * span for w, span in convolved), math.prod(span for _, span in convolved))
    bits = max(values, *spans) * (2 * sum(map(binomial_bits, n, m)) + _BITS_TO_HOLD_A_NUMBER)
    if max(bits, bits * times // 20) > DISTRIBUTION_BITS or times > LEADS:
        remedies = {
            "a smaller m": max(m) > 1 and times <= LEADS,
            "a shorter sweep or fewer tests": times > 1,
            "simpler weights": max(weights) > 1 and times <= LEADS,
        }
        advice = ", or ".join(remedy for remedy, helps in remedies.items() if helps)
        raise InputError(
            f"totals for m = {max(m)} with n = {max(n)} and these weights are too large to work"
            f" out exactly; take {advice or 'fewer groups'}"
        )


def check_tied_candidates(count: int) -> None:
    """Refuse a search for two or more thresholds in which a great many places stay level."""
    if count > TIED_CANDIDATES:
        raise InputError(
            f"over {TIED_CANDIDATES:,} places for a threshold are about equally good, as when"
            f" groups have the same results; give the thresholds with {option('at')}"
        )


def default_resamples(people: int, thresholds: int) -> int:
    """How many resamples a test gets unasked. It may be 0."""
    count = min(MOST_DEFAULT_RESAMPLES, DEFAULT_DRAWS // (people * max(thresholds**3 // 10, 1)))
    return count if count >= FEWEST_DEFAULT_RESAMPLES else 0


def resampling_work(people: int, thresholds: int, sizes: Sequence[int]) -> int:
    """The work of one resample of one test, with a search for each m in `sizes`.

    Drawing and sorting take as long as five searches for one threshold.
    """
    searches = sum(1 + binomial_bits(people, m) // 2_000 for m in sizes)
    return max(people, 50) * (5 + thresholds**3 * searches)


def exhaustive_work(choices: int, n: Sequence[int]) -> int:
    """What trying every choice adds to `resampling_work`. It is far more without a table."""
    return choices * (10 if math.prod(size + 1 for size in n) <= SCORE_TABLE else 200)


def check_criterion_cells(by_m: Sequence[int]) -> None:
    """Refuse a user's criterion that would be called too often. `by_m` has its calls at each m."""
    rule = "a criterion is called for at most {} tuples of counts"
    check_limit(max(by_m), CRITERION_CELLS, f"{rule} at one m", "take a smaller m")
    check_limit(sum(by_m), CRITERION_CELLS_IN_ALL, f"{rule} in all", "take a shorter sweep")


def check_combination_size(people: int, tests: int, by: str) -> None:
    check_limit(tests, COMBINED_TESTS, "a combination has at most {} tests")
    if by == "auc":
        check_limit(tests, COMBINED_TESTS_BY_AUC, "a combination by auc has at most {} tests")
    most = COMBINED_RESULTS if by == "logistic" else COMBINED_RESULTS_BY_AUC
    check_limit(people * tests, most, f"a combination by {by} has at most {{}} results")


def combination_work(people: int, tests: int, by: str) -> int:
    """The work of fitting weights to one resample, in the units of `resampling_work`."""
    if by == "auc":
        return people * tests * (200 + 10 * tests)
    return people * (20 + tests**2 // 4) + tests**3 // 8


def check_binomial_test(trials: int, denominator: int) -> None:
    """Refuse an exact binomial test of too many trials.

    Its work is the trials squared, times the length of the null probability's denominator.
    """
    most = int(BINOMIAL_TRIALS / math.sqrt(math.log2(denominator)))
    check_limit(trials, most, "this exact binomial test takes at most {} people")


def rank_sum_table(n: Sequence[int], m: Sequence[int]) -> tuple[int, int]:
    """The bits of the rank-sum test's table of polynomials, and how many intervals update it.

    A polynomial keeps about a tenth of its coefficients.
    """
    polynomial = math.prod(m) * sum(map(binomial_bits, n, m)) // 10 + _BITS_TO_HOLD_A_NUMBER
    return (m[0] + 1) * (m[1] + 1) * polynomial, sum(n) + 2


def censored_bits(n: int, m: int, censorings: int) -> int:
    """Roughly the length of one term in a count of orderings of censored times."""
    return censorings * (n + m).bit_length() + 2 * binomial_bits(n, m) + m


def check_censored_size(n: int, m: int, v: int, censorings: int, times: int = 1) -> None:
    """Refuse the probability that at least v of m outlive so many `times`, if it is too long."""
    if not censorings:
        check_fraction_size(n, m, times, "take a smaller m")
        return
    bits = (m - v + 2) * censored_bits(n, m, censorings) * (10 + times) // 10
    rule = "exact bounds from censored times take at most {} bits"
    check_limit(bits, CENSORED_BITS, rule, "take a smaller m, or fewer times")


def can_count_rank_sums(sizes: Sequence[tuple[Sequence[int], Sequence[int]]]) -> bool:
    """Whether all orderings can be counted, for each of a request's pairs of n and m."""
    tables = [rank_sum_table(n, m) for n, m in sizes]
    return (
        max(sum(n) for n, _ in sizes) <= RANK_SUM_PEOPLE
        and max(bits for bits, _ in tables) <= RANK_TABLE_BITS
        and sum(map(math.prod, tables)) <= RANK_BITS_ADDED
    )


def check_rank_sum(n: Sequence[int], m: Sequence[int]) -> None:
    """Refuse a rank-sum test whose orderings cannot be counted, and name an m that would do."""
    check_limit(sum(n), RANK_SUM_PEOPLE, "the exact rank-sum test takes at most {} observations")
    if not can_count_rank_sums([(n, m)]):
        too_large = next(size for size in count(1) if not can_count_rank_sums([(n, [size] * 2)]))
        raise InputError(
            f"the exact rank-sum test cannot count the orderings of {m[0]:,} and {m[1]:,} future"
            f" values: take an m of at most {too_large - 1}, or sample them with"
            " `replicate`"
        )


def check_sampled_orderings(people: Sequence[int], orderings: int) -> None:
    """Refuse too large a sample. `people` counts past and future people, for each test and m."""
    check_limit(max(people), ORDERING_PEOPLE, "a sampled ordering has at most {} people")
    check_limit(
        sum(people) * orderings,
        SAMPLED_PEOPLE,
        "the sampled orderings have at most {} people in all",
        "take fewer values of m or tests, or fewer resamples",
    )


def check_rank_sum_null(n: Sequence[int]) -> None:
    rule = "the rank sum's critical value takes at most {} steps, as for 1,000 per group"
    check_limit(min(n) * math.prod(n), RANK_SUM_NULL_STEPS, rule)
    # Very unequal groups take few steps, but many counts, each with Python's overhead.
    bits = math.prod(n) * (binomial_bits(*n) + 500)
    check_limit(bits, RANK_TABLE_BITS, "the rank sum's critical value holds at most {} bits")


def check_tied_rank_sum(n: Sequence[int], largest_sum: int) -> None:
    """Refuse too large a tied rank-sum test. `largest_sum` is of the smaller sample's scores."""
    bits = math.prod(n) * largest_sum * binomial_bits(*n)
    rule = "the exact rank-sum test of tied data adds at most {} bits, as for 230 per group"
    check_limit(bits, RANK_BITS_ADDED, rule)
    check_limit(
        math.prod(n), TIED_RANK_STEPS, "the exact rank-sum test of tied data takes at most {} pairs"
    )


def check_tied_precedence(ties: Sequence[int], r: int) -> None:
    steps = sum(min(size, r) * size for size in ties)
    rule = "the exact precedence test of tied data takes at most {} steps"
    check_limit(steps * (1 + sum(ties) // 300) ** 2, TIED_RANK_STEPS, rule)


def check_signed_rank(n: int, m: int) -> None:
    check_limit(max(n, m), SIGNED_RANKS, "the exact signed-rank test takes at most {} values")
    bits = m**3 * binomial_bits(n, m) // 4
    advice = f"give a smaller {option('m')}, which by default is n"
    check_limit(bits, RANK_TABLE_BITS, "the exact signed-rank test holds at most {} bits", advice)
    rule = "the exact signed-rank test adds at most {} bits"
    check_limit(bits * (n + 1), RANK_BITS_ADDED, rule, advice)
