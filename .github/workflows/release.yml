# Builds the addon for each platform and publishes one package that carries them all.
name: release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: bash .ci/run
      - name: Name the repository, which provenance needs
        run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: npm run release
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
      # Only a first release needs the token, since a package must exist before it can trust this workflow.
      - name: Publish
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [ -n "$NPM_TOKEN" ]; then npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"; fi
          npm publish --provenance --access public ./*.tgz
