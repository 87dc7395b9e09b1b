name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The release fixes the versions of clang-format and clang-tidy. MPI's ranks need more shared memory than the default.
    container:
      image: debian:12
      options: --init --shm-size 2g
    steps:
      # Without git the checkout would be an archive, and scripts/lint asks git for the files.
      - name: Install git
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      # For MKL and the CUDA toolkit.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
