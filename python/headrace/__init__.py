"""Clean, check, join and summarise CSV, JSON Lines and logs, as a stream.

import headrace
result = headrace.pipeline('csv | filter "qty > 5" | csv').run(input_file="orders.csv")
"""

from . import codec, ops
from ._errors import DataError, HeadraceError, HeadraceWarning, PipelineError
from ._pipeline import Pipeline, compile_dsl, expr, load_recipe, pipeline, recipes, save_recipe, version
from ._result import Result
from ._run import Progress
from ._step import Step

__all__ = [
    "DataError",
    "HeadraceError",
    "HeadraceWarning",
    "Pipeline",
    "PipelineError",
    "Progress",
    "Result",
    "Step",
    "codec",
    "compile_dsl",
    "expr",
    "load_recipe",
    "ops",
    "pipeline",
    "recipes",
    "save_recipe",
    "version",
]
