# The development environment: `make demo` and `make test` create it in .env/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - openmm=8.6.1
  - pocl-cpu=7.1
  - ocl-icd=2.3
  - opencl-headers
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - gtest
  - numpy
  - scipy
  - matplotlib-base
  - pytest
  - pytest-xdist
  - ruff
  - mypy
  - clang-format=22
  - clang-tools=22
