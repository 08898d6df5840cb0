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
        # Linux is built in a container, so that a newer runner does not raise the glibc that is needed.
        include:
          - { system: ubuntu-24.04, name: linux-x86_64, container: "rust:1.95-bullseye" }
          - { system: ubuntu-24.04-arm, name: linux-aarch64, container: "rust:1.95-bullseye" }
          - { system: macos-15, name: macos-aarch64 }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    env:
      NAME: relflow-${{ github.ref_name }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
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
          uv venv --python 3.10
          uv pip install maturin 'patchelf; sys_platform == "linux"'
          . .venv/bin/activate
          maturin build --release --locked --features vendored --out dist
          uv pip install --no-index dist/*.whl
          python -m relflow demo
      - uses: actions/upload-artifact@v6
        with: { name: "${{ matrix.name }}", path: dist }

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with: { merge-multiple: true }
      - run: |
          sha256sum relflow-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --notes "See CHANGELOG.md." relflow-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
