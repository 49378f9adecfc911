#!/bin/sh
# Builds git-describe-change and installs it with ONNX Runtime and its manual page.
set -eu

usage() {
    echo "usage: ./install.sh [--prefix DIR]    (default: ~/.local)"
}

prefix=${HOME-}/.local
while [ $# -gt 0 ]; do
    case $1 in
    --prefix)
        [ $# -gt 1 ] || { usage >&2; exit 2; }
        prefix=$2
        shift
        ;;
    --prefix=*) prefix=${1#*=} ;;
    -h | --help) usage; exit ;;
    *) usage >&2; exit 2 ;;
    esac
    shift
done

if ! command -v cargo >/dev/null; then
    echo "install.sh: cargo is missing; get Rust 1.95 or later from https://rustup.rs" >&2
    exit 1
fi

mkdir -p "$prefix/bin" "$prefix/share/man/man1"
prefix=$(CDPATH='' cd -- "$prefix" && pwd)
cd -- "$(dirname -- "$0")"

target=${CARGO_TARGET_DIR:-target}
cargo build --release --locked --package git-describe-change --target-dir "$target"
program=$prefix/bin/git-describe-change
# By renaming, so that a commit under way never meets half a program.
cp "$target/release/git-describe-change" "$program.new"
mv -f "$program.new" "$program"
"$program" install --runtime-only "$prefix/lib/git-describe-change"
"$program" man >"$prefix/share/man/man1/git-describe-change.1"

echo "Installed $program"
case :$PATH: in
*":$prefix/bin:"*) ;;
*) echo "Add $prefix/bin to your PATH." ;;
esac
echo "To use it in a repository, run: git describe-change install"

# A source archive has no last commit, and a shallow clone lacks the one before it.
if [ -e .git ] && subject=$("$program" suggest HEAD); then
    printf '\nIts subject for the last commit of this checkout:\n%s\n' "$subject"
fi
