#!/bin/sh
find "$COVERAGE_DIR" -name '*.gcov.json.gz' -exec gzip -dc {} + >"$COVERAGE_OUTPUT_FILE"
