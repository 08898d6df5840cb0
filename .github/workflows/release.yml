# A tag such as v0.2.0 makes a draft release with binaries, their man pages, and wheels.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { system: ubuntu-22.04, name: linux-x86_64 }
          - { system: ubuntu-22.04-arm, name: linux-aarch64 }
          - { system: macos-14, name: macos-aarch64 }
    runs-on: ${{ matrix.system }}
    env:
      NAME: relflow-${{ github.ref_name }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.10" }
      - run: rustup default 1.95
      - name: Build the binary
        run: |
          cargo build --release --locked --features kafka,rdkafka/ssl-vendored
          mkdir -p "$NAME" dist
          cp target/release/relflow README.md CHANGELOG.md LICENSE "$NAME"
          "$NAME/relflow" man "$NAME/man"
          "$NAME/relflow" demo
          tar -czf "dist/$NAME.tar.gz" "$NAME"
      - name: Build the wheel
        run: |
          pip install maturin
          maturin build --release --locked --features vendored --out dist
          pip install --no-index dist/*.whl
          python -m relflow demo
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.name }}", path: dist }

  publish:
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: |
          sha256sum relflow-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --notes "See CHANGELOG.md." relflow-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
