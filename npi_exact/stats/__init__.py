"""The standard statistical methods that surround NPI, each in a file under its name.

They take samples and counts, return plain values, and know no analysis. Their results are
approximate or simulated, and never decide an NPI bound, a threshold or an indication.

    Sampling error     wald, delong, delta_method, clopper_pearson, area_intervals, hanley_mcneil
    Against chance     chance
    Optimism           bootstrap, refitting, optimism (Efron's correction), out_of_bag
    Combining tests    weights
"""
