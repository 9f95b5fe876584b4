from docutils import nodes
from latex2mathml.converter import convert
from sphinx.util.docutils import SphinxDirective

import npi_exact
from npi_exact import cli

project = "npi-exact"
release = npi_exact.__version__
author = "the npi-exact maintainers"
copyright = f"2026, {author}"

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["_build", "jupyter_execute"]
html_theme = "furo"
html_math_renderer = "mathml"
default_role = "code"
autodoc_member_order = "bysource"
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_rtype = False
autodoc_typehints = "none"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "force"
nb_execution_raise_on_error = True
nb_execution_timeout = 300
nb_render_markdown_format = "myst"


class CommandHelp(SphinxDirective):
    """Every command's --help, so that the reference cannot fall behind."""

    def run(self):
        sections = [nodes.literal_block(text=cli.main_parser().format_help(), language="text")]
        for name in cli.commands():
            text = cli.command_parser(name).format_help()
            block = nodes.literal_block(text=text, language="text")
            sections.append(nodes.section("", nodes.title(text=name), block, ids=[name]))
        return sections


def visit_math(translator, node):
    """MathML, which a browser shows offline. Sphinx's default loads MathJax from the network."""
    if isinstance(node, nodes.math_block):
        mathml = convert(node.astext(), display="block")
        translator.body.append(f'<div class="math">{mathml}</div>')
    else:
        translator.body.append(convert(node.astext()))
    raise nodes.SkipNode


def setup(app):
    app.add_html_math_renderer("mathml", (visit_math, None), (visit_math, None))
    app.add_directive("command-help", CommandHelp)
