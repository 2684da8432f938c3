# The Python linters of `make lint`. mypy reads numpy's type annotations.
channels: [conda-forge]
dependencies:
  - mypy=1.20.0
  - numpy=2.5
  - python=3.13
  - ruff=0.16.9
