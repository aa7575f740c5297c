# Builds the addon for each platform and publishes one package that carries them all.
name: release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  windows:
    runs-on: windows-2025
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - name: Build with a static C runtime, and without this machine's folders in the binary
        run: |
          cargo fetch --locked
          $crates = (Get-Item "$env:USERPROFILE\.cargo\registry\src\*").FullName
          $env:RUSTFLAGS = "-Ctarget-feature=+crt-static --remap-path-prefix=$crates=crates"
          node scripts/build.mjs --addon
      - uses: actions/upload-artifact@v4
        with: { name: win32-x64, path: prebuilds/win32-x64/opencl-napi.node }

  package:
    needs: windows
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: bash .ci/run
      - uses: actions/download-artifact@v4
        with: { name: win32-x64, path: build/windows }
      - run: npm run release -- win32-x64=build/windows/opencl-napi.node
      - name: Run a kernel with the packed binary
        run: node build/release/package/dist/cli.js
      - uses: actions/upload-artifact@v4
        with: { name: package, path: build/release/*.tgz }

  load:
    needs: package
    strategy:
      matrix:
        runner: [ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: actions/download-artifact@v4
        with: { name: package }
      - name: Load the packed binary on its own system
        shell: bash
        run: |
          npm install ./*.tgz
          node -e "require('opencl-napi')"

  publish:
    needs: load
    if: startsWith(github.ref, 'refs/tags/')
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - uses: actions/download-artifact@v4
        with: { name: package }
      - run: npm publish ./*.tgz
