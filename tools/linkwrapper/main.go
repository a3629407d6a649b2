// Linkwrapper links, packs and inspects GPU device code. docs/linkwrapper.md is its manual.
package main

import (
	"os"

	"rules_offload/tools/linkwrapper/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args, os.Stdout, os.Stderr)) }
