# What `./run test --tensorboard` reads event files with.
name: dy2st-tensorboard
channels: [conda-forge]
dependencies:
  - tensorboard=2.20
  - setuptools<81  # It imports pkg_resources.
