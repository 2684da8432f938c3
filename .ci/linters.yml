# The linters of `make lint`. mypy reads numpy's type annotations.
channels: [conda-forge]
dependencies:
  - golangci-lint=2.12.2
  - mypy=1.20.0
  - numpy=2.5
  - python=3.13
  - ruff=0.16.9
