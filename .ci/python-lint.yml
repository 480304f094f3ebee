# What `./run lint` checks Python with. NumPy is here for its types.
name: dy2st-python-lint
channels: [conda-forge]
dependencies:
  - python=3.11
  - numpy=2
  - ruff=0.16
  - mypy=2.3
