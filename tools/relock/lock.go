package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

const lockFormat = 1

// A request is the part of a lock entry that its author writes.
type request struct {
	Name      string
	Source    string // "conda" or "debian"
	Suite     string // for Debian
	Component string // for Debian, if it is not main
	CPU       string `json:"-"` // the file's: aarch64, or else x86-64
	Want      string // a version, in which * stands for anything
	CUDA      string // for a library that has a build for each CUDA, the release that it must suit
}

// A pin is the part of a lock entry that relock writes.
type pin struct {
	Version string
	Path    string // relative to the channel or the mirror
	SHA256  string
	// Snapshot is a time at which Debian's archive held the package.
	Snapshot string
}

type entry struct {
	request
	pin
	next pin // what write stores
}

// A lockFile is held twice: as what relock understands, and as all its fields.
type lockFile struct {
	path    string
	entries []entry

	fields      object
	entryFields []object
}

func readLock(path string) (*lockFile, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lock := &lockFile{path: path}
	if err := lock.parse(bytes.TrimPrefix(text, []byte("\ufeff"))); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return lock, nil
}

func (l *lockFile) parse(text []byte) error {
	var known struct {
		Format   int
		CPU      string
		Packages []entry
	}
	if err := json.Unmarshal(text, &known); err != nil {
		return fmt.Errorf("not a lock file: %w", err)
	}
	if known.Format != lockFormat {
		return fmt.Errorf(`"format" is %d, and only %d is known`, known.Format, lockFormat)
	}
	if len(known.Packages) == 0 {
		return errors.New(`it lists no "packages"`)
	}
	if !slices.Contains([]string{"", "aarch64", "x86_64"}, known.CPU) {
		return fmt.Errorf(`"cpu" is %q: it must be aarch64 or x86_64`, known.CPU)
	}
	for i, entry := range known.Packages {
		known.Packages[i].CPU = known.CPU
		if err := entry.check(); err != nil {
			return fmt.Errorf("package %d (%q): %w", i+1, entry.Name, err)
		}
	}
	var all struct{ Packages []object }
	if err := errors.Join(json.Unmarshal(text, &l.fields), json.Unmarshal(text, &all)); err != nil {
		return err
	}
	l.entries, l.entryFields = known.Packages, all.Packages
	return nil
}

// These keep a request from reading as an option or a pattern to a client.
var (
	plainName    = regexp.MustCompile(`^[a-z0-9_][a-z0-9_.+-]*$`)
	versionShape = regexp.MustCompile(`^[0-9*][a-zA-Z0-9_.+~*-]*$`)
)

func (r request) check() error {
	switch {
	case !plainName.MatchString(r.Name):
		return errors.New(`"name" must be a package's name`)
	case r.Source != "conda" && r.Source != "debian":
		return fmt.Errorf(`"source" is %q: it must be conda or debian`, r.Source)
	case r.Source == "debian" && !plainName.MatchString(r.Suite):
		return fmt.Errorf(`"suite" is %q: it must be a Debian release, such as forky`, r.Suite)
	case r.Component != "" && !plainName.MatchString(r.Component):
		return fmt.Errorf(`"component" is %q: it must be a part of Debian's archive, such as non-free`, r.Component)
	case !versionShape.MatchString(r.Want):
		return fmt.Errorf(`"want" is %q: it must be a version, such as 12.9.*`, r.Want)
	}
	return nil
}

// write replaces the file, in one step, by one that holds each entry's next pin.
func (l *lockFile) write() error {
	for i, entry := range l.entries {
		l.entryFields[i].set("version", entry.next.Version)
		l.entryFields[i].set("path", entry.next.Path)
		l.entryFields[i].set("sha256", entry.next.SHA256)
		if entry.next.Snapshot != "" {
			l.entryFields[i].set("snapshot", entry.next.Snapshot)
		}
	}
	l.fields.set("packages", l.entryFields)

	info, err := os.Stat(l.path)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(l.path), ".relock-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	encoder := newEncoder(temp)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(l.fields), temp.Chmod(info.Mode()), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), l.path)
}
