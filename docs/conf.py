"""Builds the manual as a site: ./run docs. Any warning, such as a broken link, fails the build."""

from obedience_ros import __version__

project = "obedience_ros"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4

autodoc_default_options = {"member-order": "bysource"}
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
autodoc_type_aliases = {"ArrayLike": "ArrayLike"}
# Docstrings put names in single backticks, as Markdown does.
default_role = "code"
napoleon_use_ivar = True
