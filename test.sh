#!/bin/sh
# Runs every test, after getting libtorch and ONNX Runtime if they are missing.
# Arguments go to `cargo test`.
set -eu
cd -- "$(dirname -- "$0")"

LIBTORCH=$(trainer/libtorch.sh)
export LIBTORCH
target=${CARGO_TARGET_DIR:-target}

# The release profile, because a debug build would miss the hook's deadline.
cargo build --release --locked --workspace --all-targets --target-dir "$target"
# Test programs live in `deps`, and like any of ours they look for the runtime beside themselves.
"$target/release/git-describe-change" install --runtime-only "$target/release"
for library in "$target"/release/libonnxruntime.*; do
    if [ -f "$library" ]; then ln -f "$library" "$target/release/deps/"; fi
done
cargo test --release --locked --workspace --target-dir "$target" "$@"
