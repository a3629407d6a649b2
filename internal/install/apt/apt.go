// Package apt reads any Debian suite through the machine's own apt and mirror.
// It needs no privileges and changes nothing in the system.
package apt

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/internal/install/command"
)

// OnDebian reports whether this machine runs Debian itself. A derivative has
// apt too, but neither a Debian mirror nor Debian's keys.
func OnDebian() bool { return osRelease("ID") == "debian" }

func osRelease(key string) string {
	text, _ := os.ReadFile("/etc/os-release") // without the file, no key has a value
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(line, key+"="); ok {
			return strings.Trim(value, "\"\n")
		}
	}
	return ""
}

// A Suite is a private, current copy of one suite's package index.
type Suite struct {
	name string
	dir  string
}

// An Index names one list of packages in Debian's archive.
type Index struct {
	Suite        string
	Component    string // main or non-free
	Architecture string // amd64 or arm64
}

// settings point apt at a folder of its own, and drop the system's hooks and
// extra indexes.
const settings = `
Dir::Etc::SourceList "%[1]s/sources.list";
Dir::Etc::SourceParts "%[1]s/none";
Dir::Etc::Preferences "%[1]s/empty";
Dir::Etc::PreferencesParts "%[1]s/none";
Dir::State::Lists "%[1]s/lists";
Dir::State::status "%[1]s/empty";
Dir::Cache "%[1]s/cache";
Dir::Cache::pkgcache "pkgcache.bin";
APT::Architecture "%[2]s";
#clear APT::Architectures;
APT::Sandbox::User "root";
APT::Update::Error-Mode "any";
Acquire::Languages "none";
Acquire::Retries "3";
#clear APT::Default-Release;
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::Contents-deb;
`

// Open downloads the index of a suite's main component for x86-64. Close deletes it.
func Open(suite string) (*Suite, error) { return Index{suite, "main", "amd64"}.Open() }

// Open downloads the index. Close deletes it.
func (i Index) Open() (*Suite, error) {
	suite := i.Suite
	mirror, err := findMirror(suite)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "apt-")
	if err != nil {
		return nil, err
	}
	s := &Suite{name: suite, dir: dir}
	if err := s.update(mirror, i); err != nil {
		return nil, errors.Join(fmt.Errorf("reading Debian %s: %w", suite, err), s.Close())
	}
	return s, nil
}

// Close deletes the index.
func (s *Suite) Close() error { return os.RemoveAll(s.dir) }

// findMirror returns the address, among apt's sources, of the archive that holds a suite.
// Security updates, such as bookworm-security, have an archive of their own.
func findMirror(suite string) (string, error) {
	label, release := "Debian", osRelease("VERSION_CODENAME")
	if strings.HasSuffix(suite, "-security") {
		label, release = "Debian-Security", release+"-security"
	}
	for _, filter := range [][]string{
		{"Origin: Debian", "Label: " + label},
		// Before the first "apt-get update" only the names in the sources are known.
		{"--no-release-info", "Release: " + release, "Component: main"},
	} {
		out, err := command.Output(exec.Command("apt-get", append([]string{"indextargets", "--format", "$(REPO_URI)"}, filter...)...))
		if err != nil {
			return "", fmt.Errorf("asking apt for its Debian mirror: %w", err)
		}
		if mirrors := strings.Fields(string(out)); len(mirrors) > 0 {
			return mirrors[0], nil
		}
	}
	return "", fmt.Errorf(`apt's sources name no %s mirror: add one, and run "apt-get update"`, label)
}

func (s *Suite) update(mirror string, i Index) error {
	for _, folder := range []string{"none", "lists/partial", "cache/archives/partial"} {
		if err := os.MkdirAll(filepath.Join(s.dir, folder), 0o777); err != nil {
			return err
		}
	}
	for name, text := range map[string]string{
		"empty":        "",
		"apt.conf":     fmt.Sprintf(settings, s.dir, i.Architecture),
		"sources.list": fmt.Sprintf("deb [arch=%s signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s %s\n", i.Architecture, mirror, s.name, i.Component),
	} {
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666); err != nil {
			return err
		}
	}
	return command.Run(s.command("apt-get", "update"))
}

func (s *Suite) command(program string, args ...string) *exec.Cmd {
	return exec.Command(program, append([]string{"--quiet", "--config-file", filepath.Join(s.dir, "apt.conf")}, args...)...)
}

// A Package is one version of a binary package.
type Package struct {
	Name    string
	Version string
	Path    string // relative to the mirror
	SHA256  string
}

// Versions returns the suite's versions of a package, newest first; at least one.
func (s *Suite) Versions(name string) ([]Package, error) {
	out, err := command.Output(s.command("apt-cache", "show", "--", name))
	if err != nil {
		return nil, fmt.Errorf("looking for %s in Debian %s: %w", name, s.name, err)
	}
	// apt falls back on reading an unknown name as a pattern.
	found := slices.DeleteFunc(parseRecords(string(out)), func(p Package) bool { return p.Name != name })
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no package %s in Debian %s", name, s.name)
	}
	return found, nil
}

func parseRecords(text string) []Package {
	var packages []Package
	for record := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		fields := map[string]string{}
		for line := range strings.Lines(record) {
			key, value, _ := strings.Cut(line, ":")
			fields[key] = strings.TrimSpace(value)
		}
		packages = append(packages, Package{fields["Package"], fields["Version"], fields["Filename"], fields["SHA256"]})
	}
	return packages
}

// Unpack puts the files of the named packages under dir, as if dir were the
// root. It takes no dependencies and runs no package's scripts.
func (s *Suite) Unpack(dir string, names ...string) error {
	downloads, err := os.MkdirTemp(s.dir, "debs-")
	if err != nil {
		return err
	}
	download := s.command("apt-get", append([]string{"download", "--"}, names...)...)
	download.Dir = downloads
	if err := command.Run(download); err != nil {
		return err
	}
	debs, err := os.ReadDir(downloads)
	if err != nil {
		return err
	}
	for _, deb := range debs {
		if err := command.Run(exec.Command("dpkg-deb", "--extract", filepath.Join(downloads, deb.Name()), dir)); err != nil {
			return err
		}
	}
	return nil
}

// WithDependencies returns the named packages and all that they need, down to the C library.
func (s *Suite) WithDependencies(names ...string) ([]string, error) {
	out, err := command.Output(s.command("apt-get", append([]string{"install", "--simulate", "--no-install-recommends", "--"}, names...)...))
	if err != nil {
		return nil, err
	}
	var all []string
	for line := range strings.Lines(string(out)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "Inst" {
			all = append(all, words[1])
		}
	}
	return all, nil
}
