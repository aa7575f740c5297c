# Builds the addon for each platform and publishes one package that carries them all.
name: release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, arch: x64, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, arch: arm64, target: aarch64-unknown-linux-gnu }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - name: Build against glibc 2.17
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          source "$RUNNER_TEMP/zig/bin/activate"
          pip install cargo-zigbuild ziglang
          cargo zigbuild --release --locked --target ${{ matrix.target }}.2.17
          install -D target/${{ matrix.target }}/release/libopencl_napi.so prebuilds/linux-${{ matrix.arch }}/opencl-napi.node
      - uses: actions/upload-artifact@v4
        with: { name: 'linux-${{ matrix.arch }}', path: prebuilds }

  desktop:
    strategy:
      matrix:
        runner: [macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: node scripts/build.mjs --addon
      - uses: actions/upload-artifact@v4
        with: { name: '${{ matrix.runner }}', path: prebuilds }

  package:
    needs: [linux, desktop]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - run: bash .ci/run
      # These replace the binary that the tests built, which needs this machine's glibc.
      - uses: actions/download-artifact@v4
        with: { path: prebuilds, merge-multiple: true }
      - name: Pack, and try the packed binary
        run: |
          npm pkg delete scripts devDependencies
          npm pack
          node dist/cli.js
      - uses: actions/upload-artifact@v4
        with: { name: package, path: '*.tgz' }
      - if: startsWith(github.ref, 'refs/tags/')
        run: npm publish ./*.tgz
