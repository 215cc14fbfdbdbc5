# rattler-build build --recipe packaging/conda --channel conda-forge --variant openmm=8.6.1 --variant python=3.12
package:
  name: openmm-clusterpair
  version: 0.3.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - >-
      cmake -S . -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DOPENMM_DIR="$PREFIX"
      -DCLUSTERPAIR_PYTHON_DIR="$SP_DIR"
    - cmake --build build-conda
    - cmake --install build-conda

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - cmake >=3.24
    - ninja
  host:
    - python
    - openmm
    - ocl-icd
    - opencl-headers
  run:
    - python
    - numpy
    # OpenMM's C++ interface may change in any release, so the plugin loads only into the one it was built for.
    - ${{ pin_compatible('openmm', lower_bound='x.x.x', upper_bound='x.x.x') }}

tests:
  - requirements:
      run:
        - pocl-cpu >=7.1
    script:
      - test -f "$PREFIX/lib/plugins/libOpenMMClusterPairPlugin.so"
      - test -f "$PREFIX/lib/cmake/ClusterPair/ClusterPairConfig.cmake"
      - POCL_WORK_GROUP_METHOD=cbs python -m clusterpair check

about:
  summary: Cluster-pair nonbonded kernels for OpenMM's OpenCL platform
  license: MIT
  license_file: LICENSE
