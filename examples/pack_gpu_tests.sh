#!/usr/bin/env bash
# Packs the tests tagged "gpu", with their runfiles, to be run on a machine that has a GPU and no Bazel.
#
#   pack_gpu_tests.sh OUTPUT.tar.gz [BAZEL OPTION...]
#
# There, unpack it and start gpu_tests/run.sh.
set -euo pipefail

output=$(realpath "${1:?usage: pack_gpu_tests.sh OUTPUT.tar.gz [BAZEL OPTION...]}")
shift
cd "$(dirname "${BASH_SOURCE[0]}")"

../bazelw build --build_tag_filters=gpu "$@" //...
# A test whose vendor has no GPU in this build has no files.
tests=$(../bazelw cquery --output=files "$@" 'attr(tags, "\bgpu\b", tests(//...))')

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/gpu_tests"
for test in $tests; do
  cp -RLu --no-preserve=ownership "$test.runfiles/_main/." "$stage/gpu_tests"
  chmod -R u+w "$stage"
  echo "${test#bazel-out/*/bin/}" >>"$stage/gpu_tests/tests.txt"
done
cp run_gpu_tests.sh "$stage/gpu_tests/run.sh"
tar -C "$stage" -c gpu_tests | gzip --fast >"$output"
echo "Wrote $output"
