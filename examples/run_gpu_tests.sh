#!/bin/sh
# Runs the tests that pack_gpu_tests.sh packed beside this file.
# Exits with 1 if a test failed, with 77 if none found its GPU, and otherwise with 0.
cd "$(dirname "$0")" || exit 1

status=77
while read -r test; do
  "./$test"
  case $? in
    0) echo "PASSED  $test"; [ $status = 1 ] || status=0 ;;
    77) echo "NO GPU  $test" ;;
    *) echo "FAILED  $test"; status=1 ;;
  esac
done <tests.txt
exit $status
