name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The Linux app runs only where glibc is as new as the one it was built with, so it is built on an old Ubuntu.
        os: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.13"

      - name: Install Qt's system libraries, which the app then carries
        if: runner.os == 'Linux'
        run: sudo .ci/system-libraries

      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress

      - name: Build
        run: uv run --locked --group installer python installer/build.py

      - name: Install and try it on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y xvfb ./dist/linkreview_*.deb
          QT_QPA_PLATFORM=xcb xvfb-run -a uv run python installer/smoke_test.py /usr/bin/linkreview

      - name: Install and try it on Windows
        if: runner.os == 'Windows'
        shell: pwsh
        env:
          QT_QPA_PLATFORM: windows
        run: |
          $setup = Start-Process (Get-Item dist/*-setup.exe).FullName '/S' -Wait -PassThru
          if ($setup.ExitCode) { exit $setup.ExitCode }
          uv run python installer/smoke_test.py "$env:LOCALAPPDATA/Programs/linkreview/linkreview.exe"

      - name: Mount and try it on macOS
        if: runner.os == 'macOS'
        env:
          QT_QPA_PLATFORM: cocoa
        run: |
          hdiutil attach dist/*.dmg -readonly -nobrowse -mountpoint "$RUNNER_TEMP/volume"
          uv run python installer/smoke_test.py "$RUNNER_TEMP/volume/linkreview.app/Contents/MacOS/linkreview"

      - uses: actions/upload-artifact@v4
        with:
          name: linkreview-${{ runner.os }}
          path: dist/
          if-no-files-found: error
