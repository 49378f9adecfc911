#!/bin/sh
# Builds an archive for this platform in dist/, with ONNX Runtime and the licences beside the binary.
set -eu
cd -- "$(dirname -- "$0")"

target=${CARGO_TARGET_DIR:-target}
cargo build --release --locked --package git-describe-change --target-dir "$target"
program=$target/release/git-describe-change
if [ -f "$program.exe" ]; then program=$program.exe; fi

name=$("$program" --version | tr ' ' -)-$(rustc -vV | sed -n 's/^host: //p')
rm -rf "dist/$name"
mkdir -p "dist/$name"
cp "$program" README.md LICENSE-APACHE LICENSE-MIT "dist/$name"
"$program" man >"dist/$name/git-describe-change.1"
# Naming a library that does not exist keeps one already on this machine from being accepted.
ORT_DYLIB_PATH=$PWD/dist/none "$program" install --runtime-only "dist/$name"
tar -czf "dist/$name.tar.gz" -C dist "$name"
echo "dist/$name.tar.gz"
