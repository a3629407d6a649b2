#!/usr/bin/env bash
# Builds the package squash, and packs it as a wheel in the folder given. The rest of the arguments go to Bazel.
set -euo pipefail

python=${PYTHON:-python3}
version=0.1.0
destination=$(realpath -m "${1:?usage: make_wheel.sh FOLDER [OPTION...]}")
shift
cd "$(dirname "$0")"
"${BAZEL:-bazel}" build --config=wheel "$@" //squash:_kernels.for_wheel //squash/blas:_blas.for_wheel

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp --parents squash/__init__.py squash/blas/__init__.py "$stage"
cp -R --no-preserve=mode bazel-bin/squash/_kernels.for_wheel/. bazel-bin/squash/blas/_blas.for_wheel/. "$stage"

about=$stage/squash-$version.dist-info
tag=$("$python" -c 'import sys; print("cp%d%d" % sys.version_info[:2])')
mkdir -p "$about" "$destination"
cat >"$about/METADATA" <<END
Metadata-Version: 2.1
Name: squash
Version: $version
Requires-Dist: nvidia-cublas-cu12
END
cat >"$about/WHEEL" <<END
Wheel-Version: 1.0
Root-Is-Purelib: false
Tag: $tag-$tag-manylinux_2_28_x86_64
END
"$python" -m wheel pack --dest-dir "$destination" "$stage"
