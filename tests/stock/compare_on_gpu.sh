#!/bin/sh
# Runs each program that "make gpu-corpus" put beside this file, as the rules built it and as stock nvcc did,
# and compares the numbers. It needs an sm_90 GPU and NVIDIA's driver, and no toolkit.
#
# Exits with 0 if all agree, with 77 if there is no GPU, and otherwise with 1.
cd "$(dirname "$0")" || exit 1

if [ ! -s programs.txt ]; then
  echo 'FAILED: no programs.txt lies beside this script. Run the copy that "make gpu-corpus" writes.' >&2
  exit 1
fi

agreed=0 failed=0
while read -r name; do
  stock=$("./stock/$name" 2>&1 </dev/null)
  stock_status=$?
  if [ $stock_status = 77 ]; then
    echo "FAILED: this machine cannot run the corpus. Stock nvcc's $name says: $stock" >&2
    exit 77
  fi
  ours=$("./ours/$name" 2>&1 </dev/null)
  ours_status=$?
  if [ $stock_status = 0 ] && [ $ours_status = 0 ] && [ -n "$stock" ] && [ "$ours" = "$stock" ]; then
    agreed=$((agreed + 1))
    printf 'SAME    %s\n%s\n' "$name" "$ours"
  else
    failed=$((failed + 1))
    printf 'FAILED  %s\nours, with the exit status %s:\n%s\nstock, with the exit status %s:\n%s\n' \
      "$name" $ours_status "$ours" $stock_status "$stock"
  fi
done <programs.txt

echo "$agreed agree, $failed failed"
[ $failed = 0 ]
