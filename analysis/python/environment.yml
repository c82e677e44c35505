# What builds, tests and lints the Python package. `.ci/run` makes it in ~/.cache/heapreel/python.
channels: [conda-forge]
dependencies:
  - python=3.13
  - pip
  - pybind11
  - scikit-build-core
  - pyarrow
  - distributed
  - fsspec
  - matplotlib-base
  - pandas
  - python-duckdb
  - pytest
  - ruff=0.16
  - mypy=1.20
