# Builds every package for Linux, Windows and macOS. A tag makes a draft release of them; it publishes to no registry.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
env:
  CARGO_PROFILE_RELEASE_STRIP: symbols
jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest images, so that the libraries need no newer C library than players have.
          - { platform: linux-x64, os: ubuntu-22.04 }
          - { platform: linux-arm64, os: ubuntu-22.04-arm }
          - { platform: win-x64, os: windows-latest }
          - { platform: osx-arm64, os: macos-latest }
          - { platform: osx-x64, os: macos-15-intel }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup update stable --no-self-update
      - name: The C and C++ package, whose static library takes the game's own C runtime
        run: |
          cmake -S hosts/c -B build -DCMAKE_INSTALL_LIBDIR=lib -DFARFIELD_TARGET_DIR="$PWD/target"
          cmake --build build --config Release
          cmake --install build --config Release --prefix farfield
      - name: The command line, which must replay the golden recordings, and the shared libraries
        env:
          # So that players need no Visual C++ redistributable.
          CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
        run: |
          cargo build --locked --release
          for recording in fixtures/golden/*.farfield; do
            target/release/farfield replay "$recording"
          done
          cargo build --locked --release --package farfield-c
          cargo build --locked --release --manifest-path hosts/godot/Cargo.toml --target-dir target
          mkdir -p farfield/bin packages "libraries/$PLATFORM"
          find target/release -maxdepth 1 \( -name '*farfield_*.so' -o -name '*farfield_*.dll' -o -name '*farfield_*.dylib' \) \
            -exec cp {} "libraries/$PLATFORM" \;
          find target/release -maxdepth 1 \( -name farfield -o -name farfield.exe -o -name farfield_c.dll \) -exec cp {} farfield/bin \;
          cp LICENSE-* farfield
          tar -czf "packages/farfield-$PLATFORM.tar.gz" farfield
      - name: The wheel
        run: |
          pip install maturin
          maturin build --locked --release --manifest-path hosts/python/Cargo.toml --out packages
      - uses: actions/upload-artifact@v4
        with:
          name: native-${{ matrix.platform }}
          path: |
            packages
            libraries
  universal:
    needs: native
    runs-on: macos-latest
    steps:
      - uses: actions/download-artifact@v4
        with: { pattern: native-osx-*, merge-multiple: true }
      - run: |
          mkdir -p joined/libraries/osx
          for library in libfarfield_c.dylib libfarfield_godot.dylib; do
            lipo -create libraries/osx-*/"$library" -output "joined/libraries/osx/$library"
          done
      - uses: actions/upload-artifact@v4
        with: { name: native-universal, path: joined }
  packages:
    needs: [native, universal]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { pattern: native-*, merge-multiple: true }
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 8.0.x
      - name: NuGet, Unity, Godot and npm
        run: |
          rm -r libraries/osx-*
          hosts/csharp/pack libraries packages
          hosts/godot/pack libraries packages
          rustup update stable --no-self-update
          rustup target add wasm32-unknown-unknown
          cd hosts/js
          npm ci
          npm run build
          npm pack --pack-destination ../../packages
      - uses: actions/upload-artifact@v4
        with: { name: packages, path: packages }
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md packages/*
