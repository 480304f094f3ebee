# dy2st's dependencies from conda-forge, for a Linux other than Debian 12:
#   micromamba create -f environment.yml && micromamba activate dy2st && ./run test
name: dy2st
channels: [conda-forge]
dependencies:
  - gxx>=12
  - cmake>=3.25
  - ninja
  - llvmdev=22
  - clangdev=22
  - onednn=*=omp*
  - libabseil
  - libhwy
  - sleef
  - cli11
  - libprotobuf
  - libboost-headers
  - zlib
  # For the tests and the linters.
  - gtest
  - gmock
  - libonnx
  - clangxx=22
  - clang-format=22
  - clang-tools=22
  - ccache
  - make
  - git
