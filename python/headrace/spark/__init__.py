"""The same pipelines on Apache Spark. docs/spark.md explains them.

totals = headrace.spark.transform(dataframe, "derive total=price*qty | group-agg city sum:total")
headrace.pipeline("group-agg city sum:price | parquet", engine="spark").run(input_files=["*.csv"], output_dir="out")
"""

from .._errors import HeadraceError

try:
    import pyarrow  # noqa: F401
    import pyspark  # noqa: F401
except ImportError as error:
    raise HeadraceError(f"Spark needs {error.name}\n  Install this package with its extra spark.") from error

from ._job import SparkOptions
from ._pipeline import SparkPipeline, SparkResult
from ._transform import transform

__all__ = ["SparkOptions", "SparkPipeline", "SparkResult", "transform"]
