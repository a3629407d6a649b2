package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// stardocBuild replaces Debian's, whose java_binary needs rules_java and Bazel's
// Java tools. The package's jar is complete, so a script can run it.
const stardocBuild = `load("@bazel_skylib//rules:native_binary.bzl", "native_binary")

exports_files(glob(["templates/**"]))

native_binary(
    name = "renderer",
    src = "run_renderer.sh",
    out = "renderer.sh",
    data = ["renderer_prebuilt.jar"],
    visibility = ["//visibility:public"],
)
`

const stardocScript = `#!/bin/sh
exec '%s' -XX:TieredStopAtLevel=1 -XX:-UsePerfData -jar "$0".runfiles/stardoc*/stardoc/renderer_prebuilt.jar "$@"
`

// adaptStardoc makes Debian's Stardoc run its renderer on the given JDK.
func adaptStardoc(module, jdk string) error {
	if err := writeFile(filepath.Join(module, "stardoc", "BUILD"), stardocBuild); err != nil {
		return err
	}
	java := strings.ReplaceAll(filepath.Join(jdk, "bin", "java"), "'", `'\''`)
	return os.WriteFile(filepath.Join(module, "stardoc", "run_renderer.sh"), fmt.Appendf(nil, stardocScript, java), 0o777)
}
