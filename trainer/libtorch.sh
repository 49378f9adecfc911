#!/bin/sh
# Prints the folder of a libtorch for the trainer to link, and gets one first if need be:
#     export LIBTORCH="$(trainer/libtorch.sh)"
set -eu

version=2.13.0
cache=${XDG_CACHE_HOME:-$HOME/.cache}/git-describe-change/libtorch-$version

if [ -n "${LIBTORCH-}" ]; then
    echo "$LIBTORCH"
    exit
fi

if [ ! -f "$cache/complete" ]; then
    echo "Getting libtorch $version" >&2
    rm -rf "$cache"
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$cache" --channel conda-forge "libtorch=$version=cpu_*" >&2
    else
        # Several gigabytes on Linux, where it comes with CUDA.
        python3 -m pip install --quiet --target "$cache" "torch==$version" >&2
    fi
    touch "$cache/complete"
fi

if [ -d "$cache/torch" ]; then echo "$cache/torch"; else echo "$cache"; fi
