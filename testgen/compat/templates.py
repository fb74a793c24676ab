"""The templates that uTensor's scripts render by name, and the macros behind the rest."""

from typing import Any

import jinja2

from testgen.render.environment import environment
from testgen.resources import TEMPLATES

env2 = environment().overlay(loader=jinja2.FileSystemLoader([TEMPLATES / "compat", TEMPLATES]))
utensor: Any = env2.get_template("utensor.j2").module
