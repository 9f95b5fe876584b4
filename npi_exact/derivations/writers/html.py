"""One HTML page that needs no network: its formulas are MathML, and its pictures SVG."""

from importlib.resources import files

from npi_exact.derivations.diagnosis import Diagnosis
from npi_exact.derivations.drawing import Figure, to_svg
from npi_exact.derivations.writers.blocks import Block, Handout, Passage
from npi_exact.derivations.writers.explorer import explorer
from npi_exact.derivations.writers.mathml import formula, words
from npi_exact.output import html
from npi_exact.output.document import Heading, Table

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
html { font: clamp(16px, 1.45vw, 30px) / 1.45 system-ui, sans-serif; }
body { max-width: 52em; margin: 1em auto; padding: 0 0.7em; }
</style>
</head>
<body>
%s</body>
</html>
"""


def write(handout: Handout) -> str:
    return _PAGE % (handout.title, fragment(handout))


def fragment(handout: Handout) -> str:
    """The page's body with its style and script, as a notebook needs it."""
    blocks = [f"<h2>{words(handout.title)}</h2>", *map(_block, handout.body)]
    if handout.solutions:
        solutions = map(_block, handout.solutions)
        blocks += ["<details><summary>Solutions</summary>", *solutions, "</details>"]
    style, script = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "explorer.js")
    )
    body = "\n".join(filter(None, blocks))
    # The last two classes keep MathJax, as in Jupyter, from typesetting a name such as $x$.
    return (
        f'<div class="npi-derivation tex2jax_ignore mathjax_ignore">\n<style>\n{style}</style>\n'
        f"{body}\n<script>\n{script}</script>\n</div>\n"
    )


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h3>{words(text)}</h3>"
        case Passage(text, pieces):
            return f"<p>{words(text)}</p>" + (formula(pieces) if pieces else "")
        case Figure(pictures, caption, lines):
            drawn = "".join(to_svg(picture, caption or "; ".join(lines)) for picture in pictures)
            below = f"<figcaption>{words(caption)}</figcaption>" if caption else ""
            return f'<figure><div class="pictures">{drawn}</div>{below}</figure>'
        case Table():
            return f'<div class="scrolls">{html.fragment([block])}</div>'
        case Diagnosis():
            return explorer(block)
