name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      COSMOTENSION_CLASS_CACHE: ${{ github.workspace }}/resources/class
      COSMOTENSION_REQUIRE_DATA: 1 # a failed download or a missing program fails its tests
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: requirements.lock
      - name: Install SLURM, LaTeX and conda
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends iproute2 munge slurm-wlm \
            texlive-latex-base texlive-latex-recommended
          conda create --yes --prefix "$RUNNER_TEMP/conda" --override-channels --channel conda-forge conda
          echo "$RUNNER_TEMP/conda/condabin" >> "$GITHUB_PATH"
      - run: make check
      - run: make test
      - run: sudo --preserve-env env "PATH=$PATH" make test-deployment # SLURM needs root
