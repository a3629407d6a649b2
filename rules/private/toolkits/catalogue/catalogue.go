// Package catalogue carries catalogue.bzl into Go programs.
package catalogue

import _ "embed"

// Source is the text of catalogue.bzl.
//
//go:embed catalogue.bzl
var Source string
