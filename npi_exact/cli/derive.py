"""The command `derive`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from npi_exact.analyses import DEFAULT
from npi_exact.analyses.options import Option
from npi_exact.cli import inputs, outputs
from npi_exact.errors import InputError, one_of
from npi_exact.progress import progress_bar
from npi_exact.symbolic.topics import FORMATS, SECTION_2, TOPICS


def _all_options() -> list[Option]:
    """Each option once, in its section. Its help is that of the first derivation to take it."""
    first: dict[str, Option] = {}
    takers: dict[str, list[str]] = {}
    for topic in TOPICS.values():
        for option in topic.options:
            first.setdefault(option.name, option)
            takers.setdefault(option.name, []).append(topic.name)
    # These speak of one m and one rank, where an analysis would offer a sweep.
    first |= {option.name: option for topic in SECTION_2 for option in topic.options}
    sections = [option.section for option in first.values()]
    options = (replace(o, help=f"{o.help} [{', '.join(takers[o.name])}]") for o in first.values())
    return sorted(options, key=lambda option: sections.index(option.section))


def _derive_arguments(parser: ArgumentParser) -> None:
    names = ", ".join(name for name in TOPICS if name != DEFAULT.name)
    parser.add_argument("--of", metavar="NAME", help=f"{DEFAULT.name} (the default), {names}")
    inputs.add_study(parser)
    inputs.add_options(parser, _all_options())
    add = parser.add_argument_group("output").add_argument
    outputs.add_output(add, FORMATS)
    add("--exercise", action="store_true", help="write questions, with the solutions after them")


def _run_derive(arguments: Namespace) -> int:
    """Run `derive`. Its options are checked before any data are read, or SymPy is imported."""
    format: Any = outputs.chosen_format(arguments, FORMATS)
    topic = TOPICS[one_of("derivation", arguments.of or DEFAULT.name, TOPICS)]
    topic.checked({option.name: getattr(arguments, option.name) for option in _all_options()})
    outputs.check_targets(arguments)
    with progress_bar("Deriving"):
        if topic.needs_data or inputs.given(arguments, ("file", "dataset", "counts")):
            study = inputs.load_study(arguments)
            options = inputs.keywords(arguments, topic.options, study)
        else:
            for name in inputs.given(arguments, [*inputs.OF_A_FILE, "combine", "combine_by"]):
                raise InputError(f"{inputs.flag(name)} has no effect, as no data are given")
            study, options = (
                None,
                inputs.given(arguments, (option.name for option in topic.options)),
            )
        derivation = topic.derive(study, **topic.checked(options))
        notes = tuple(map(inputs.worded, derivation.notes))
        text = replace(derivation, notes=notes, exercise=arguments.exercise).render(format)
    outputs.emit(text, arguments.output)
    return 0


DERIVE = inputs.Command(
    usage="[DATA] [--of NAME] [options]",
    description="""\
Work through an analysis for one m, or a part of the paper's Section 2, with pictures.
For tiny n and m it also lists every ordering. Each option names the derivations that take it.

  npi-exact derive --dataset example-3.1 -m 5 --proportions 0.6 --output lesson.html
  npi-exact derive --counts A=2/4 -m 3 --proportions 1/3 --exercise --output sheet.tex
  npi-exact derive --of order-statistic -n 4 -m 3 --rank 2 --interval 3
""",
    add_arguments=_derive_arguments,
    run=_run_derive,
)
