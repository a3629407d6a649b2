// Package tables carries the .bzl files of this folder into Go programs.
package tables

import _ "embed"

// Suffixes is the text of suffixes.bzl.
//
//go:embed suffixes.bzl
var Suffixes string

// Versions is the text of versions.bzl.
//
//go:embed versions.bzl
var Versions string
