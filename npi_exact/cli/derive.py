"""Work through an analysis for one m, or a part of the paper's Section 2, with pictures.
For tiny n and m it also lists every ordering. Each option names the derivations that take it.

  npi-exact derive --dataset example-3.1 -m 5 --proportions 0.6 --output lesson.html
  npi-exact derive --counts A=2/4 -m 3 --proportions 1/3 --exercise --output sheet.tex
  npi-exact derive --of order-statistic -n 4 -m 3 --rank 2 --interval 3
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from npi_exact.analyses import ANALYSES, DEFAULT
from npi_exact.assessment.declaration import Option
from npi_exact.cli import files
from npi_exact.cli.inputs import add_study, given, load_study
from npi_exact.cli.options import add_options, keywords, worded
from npi_exact.cli.progress import progress
from npi_exact.derivations.topics import FORMATS, SECTION_2, topics
from npi_exact.errors import one_of

USAGE = "[DATA] [--of NAME] [options]"
TOPICS = topics(ANALYSES.values())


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


def add_arguments(parser: ArgumentParser) -> None:
    names = ", ".join(name for name in TOPICS if name != DEFAULT.name)
    parser.add_argument("--of", metavar="NAME", help=f"{DEFAULT.name} (the default), {names}")
    add_study(parser)
    add_options(parser, _all_options())
    add = parser.add_argument_group("output").add_argument
    files.add_output(add, FORMATS)
    add("--exercise", action="store_true", help="write questions, with the solutions after them")


def run(arguments: Namespace) -> int:
    format = files.chosen_format(arguments, FORMATS)
    topic = TOPICS[one_of("derivation", arguments.of or DEFAULT.name, TOPICS)]
    topic.checked({option.name: getattr(arguments, option.name) for option in _all_options()})
    files.check_targets(arguments)
    with progress("Deriving"):
        if topic.needs_data or given(arguments, ("file", "dataset", "counts")):
            study = load_study(arguments)
            options = keywords(arguments, topic.options, study)
        else:
            study, options = None, given(arguments, (option.name for option in topic.options))
        derivation = topic.derive(study, **topic.checked(options))
        notes = tuple(map(worded, derivation.notes))
        text = replace(derivation, notes=notes, exercise=arguments.exercise).render(format)
    files.emit(text, arguments.output)
    return 0
