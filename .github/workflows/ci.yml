name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - run: npm ci

      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb gnome-keyring dbus python3-doc
          # Ubuntu otherwise denies Chromium the user namespaces that its sandbox needs.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          .ci/run

      - if: runner.os == 'macOS'
        run: npx playwright-core install --no-shell chromium && npm test

      # The sandbox does not run on Windows, so only the unit tests do.
      - if: runner.os == 'Windows'
        run: npx vitest run packages

  install:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm run test:install
