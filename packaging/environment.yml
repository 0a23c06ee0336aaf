# Everything that ./dev needs to build, test and lint, apart from KSyntaxHighlighting (see fetch-highlighting).
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qt6-main=6.10
  - qwt=6.3
  - graphviz
  - cli11
  - libboost-headers
  - xxhash
  - nlohmann_json
  - libgl-devel
  - gxx_linux-64=14
  - lld=22
  - cmake>=3.28
  - ninja
  - ccache
  - clang-tools=22
  - clang-22
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-nvrtc-dev
  - cuda-cudart-dev
  - cuda-driver-dev
  - cuda-nvdisasm
  - cuda-cuobjdump
  - libcurand-dev
