"""What every report says first: whose results it rests on."""

from npi_exact.studies.study import Study


def study_sentences(study: Study) -> list[str]:
    first, *rest = {test.n for test in study.tests.values()}
    groups = [f"{name} (n = {n})" for name, n in zip(study.groups, first, strict=True)]
    left_out = f"; {study.left_out} left out for missing values" if study.left_out else ""
    sentences = [f"Groups, in order: {', '.join(study.groups if rest else groups)}{left_out}."]
    if "credit" in study.source:
        sentences.insert(0, f"Data: {study.source['credit']}")
    return sentences
