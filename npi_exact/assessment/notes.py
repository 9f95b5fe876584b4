"""What a user should know about a study's data before trusting a result."""

from npi_exact.errors import Advice, option
from npi_exact.studies.study import Study


def direction_notes(study: Study) -> list[str]:
    """Direction is never guessed, so say where the data disagree with the one given."""
    return [
        Advice(
            f"The data of {test} run the other way: its median"
            f" {'rises' if data.decreasing else 'falls'} from {study.groups[0]} to"
            f" {study.groups[-1]}. Check the groups' order. If it is right,"
            f" {'take the test out of' if data.decreasing else 'name the test in'}"
            f" {option('decreasing')}."
        )
        for test, data in study.markers.items()
        if data.runs_backwards()
    ]
