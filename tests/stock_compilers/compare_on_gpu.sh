#!/bin/sh
# Runs each program that "make gpu-corpus" put beside this file, as the rules built it and as stock nvcc did,
# and compares the numbers. It needs an sm_90 GPU and NVIDIA's driver, and no toolkit.
#
# Exits with 0 if all agree, with 77 if there is no GPU, and otherwise with 1.
archive=$(dirname "$0")/programs.tar.gz
if [ ! -f "$archive" ]; then
  echo 'FAILED: no programs.tar.gz lies beside this script. Run the copy that "make gpu-corpus" writes.' >&2
  exit 1
fi
unpacked=$(mktemp -d) || exit 1
trap 'rm -rf "$unpacked"' EXIT
tar -xzf "$archive" -C "$unpacked" && cd "$unpacked" || exit 1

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
[ $failed = 0 ] && [ $agreed -gt 0 ]
