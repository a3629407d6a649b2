package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/install/apt"

	"rules_offload/internal/install/conda"
)

const oldLock = `{
  "format": 1,
  "note": "a <field> & its place are kept",
  "packages": [
    {
      "name": "nvcc",
      "source": "conda",
      "want": "12.9.*",
      "version": "12.9.1",
      "path": "linux-64/nvcc-12.9.1.conda",
      "sha256": "aa"
    }
  ]
}
`

var newPin = pin{Version: "12.9.2", Path: "linux-64/nvcc-12.9.2.conda", SHA256: "bb"}

func findNewPin(request) (pin, error) { return newPin, nil }

func writeLock(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lock.json")
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds (%v):\n%s\nwant:\n%s", path, err, got, want)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("its folder holds %v", files)
	}
}

func TestOnlyThePinChanges(t *testing.T) {
	want := strings.NewReplacer("12.9.1", "12.9.2", `"aa"`, `"bb"`).Replace(oldLock)
	for name, text := range map[string]string{
		"clean":      oldLock,
		"Windows":    "\ufeff" + strings.ReplaceAll(oldLock, "\n", "\r\n"),
		"one line":   strings.ReplaceAll(oldLock, "\n", ""),
		"no pin yet": oldLock[:strings.Index(oldLock, ",\n      \"version\"")] + "}]}",
	} {
		t.Run(name, func(t *testing.T) {
			path := writeLock(t, text)
			var report strings.Builder
			for range 2 { // the second run finds nothing new
				if err := relock([]string{path}, findNewPin, &report); err != nil {
					t.Fatal(err)
				}
			}
			wantFile(t, path, want)
			if want := path + ": nvcc is now " + newPin.Path + "\n"; report.String() != want {
				t.Errorf("the report is %q", report.String())
			}
			if info, err := os.Stat(path); err != nil || info.Mode() != 0o640 {
				t.Errorf("the file's mode changed: %v, %v", info, err)
			}
		})
	}
}

func TestOneMissingPackageChangesNoFile(t *testing.T) {
	goneLock := strings.Replace(oldLock, `"nvcc"`, `"gone"`, 1)
	good, gone := writeLock(t, oldLock), writeLock(t, goneLock)
	err := relock([]string{good, gone}, func(r request) (pin, error) {
		if r.Name == "gone" {
			return pin{}, errors.New("not served")
		}
		return newPin, nil
	}, io.Discard)
	if err == nil || !strings.Contains(err.Error(), gone+": gone: not served") || !strings.Contains(err.Error(), `change its "want"`) {
		t.Errorf("the error is %v", err)
	}
	wantFile(t, good, oldLock)
	wantFile(t, gone, goneLock)
}

func TestBadLocks(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{oldLock, "", "not a lock file"},
		{oldLock, "null", `"format" is 0`},
		{"]", "", "not a lock file"},
		{`"format": 1`, `"format": 2`, `"format" is 2`},
		{`"packages"`, `"pakages"`, `no "packages"`},
		{`"packages": [`, `"packages": [null,`, "package 1"},
		{`"nvcc"`, `"--help"`, `"name" must be`},
		{`"conda"`, `"pypi"`, `"source" is "pypi"`},
		{`"conda"`, `"debian"`, `"suite" is ""`},
		{`"12.9.*"`, `"12.[9"`, `"want" is "12.[9"`},
	} {
		text := strings.Replace(oldLock, test.old, test.new, 1)
		path := writeLock(t, text)
		err := relock([]string{path}, findNewPin, io.Discard)
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("with %s the error is %v; want one with the path and %s", test.new, err, test.want)
		}
		wantFile(t, path, text)
	}
}

func TestFirstWanted(t *testing.T) {
	versions := []apt.Package{{Version: "1:22.0-1", Path: "a"}, {Version: "1:21.1.8-2", Path: "b"}, {Version: "21.1.0-1", Path: "c"}}
	for want, path := range map[string]string{"*": "a", "21.*": "b", "21.1.0-*": "c"} {
		if got, err := firstWanted(versions, request{Want: want}); got.Path != path {
			t.Errorf("%s gave %+v, %v", want, got, err)
		}
	}
	_, err := firstWanted(versions[:2], request{Suite: "forky", Want: "1.*"})
	if want := "1.* is wanted, but Debian forky has only 1:22.0-1 and 1:21.1.8-2"; err == nil || err.Error() != want {
		t.Errorf("the error is %v", err)
	}
}

// So that a run of relock shows in a diff as the new pins and nothing else.
func TestPinnedLocksAreAsRelockWritesThem(t *testing.T) {
	paths, _ := filepath.Glob("../../rules/private/toolkits/locks/*.json")
	if len(paths) == 0 {
		t.Fatal("no lock files were found")
	}
	for _, path := range paths {
		text, readErr := os.ReadFile(path)
		lock, err := readLock(path)
		if err := errors.Join(readErr, err); err != nil {
			t.Fatal(err)
		}
		pins := map[request]pin{}
		for _, entry := range lock.entries {
			pins[entry.request] = entry.pin
			if len(entry.SHA256) != 64 || (entry.Source == "debian") != (entry.Snapshot != "") || strings.Contains(entry.Path, "://") {
				t.Errorf(`%s: %s needs a sum, a relative path and, from Debian, a snapshot: run "make relock"`, path, entry.Name)
			}
		}
		scratch := writeLock(t, string(text))
		if err := relock([]string{scratch}, func(r request) (pin, error) { return pins[r], nil }, io.Discard); err != nil {
			t.Fatal(err)
		}
		wantFile(t, scratch, string(text))
	}
}

func TestANewCUDARelease(t *testing.T) {
	builds := func(name string) ([]conda.Package, error) {
		of := func(version, release string) conda.Package {
			return conda.Package{Version: version, Depends: []string{"cuda-version >=" + release + ",<14"}}
		}
		switch name {
		case "libcufft":
			return []conda.Package{of("11.3.0.1", "12.6"), of("11.3.0.4", "12.6"), of("11.4.0.1", "12.9")}, nil
		case "libcufft-dev":
			return []conda.Package{of("11.3.0.1", "12.6")}, nil
		case "nccl":
			return []conda.Package{of("2.26", "12"), of("2.29", "13")}, nil
		case "libnvshmem-static":
			return []conda.Package{of("3.4.5", "12")}, nil
		case "cuda-nvtx-dev":
			return nil, nil
		}
		return []conda.Package{of("12.6.1", "12.6")}, nil
	}
	var report strings.Builder
	path, err := startCUDALock("12.6", t.TempDir(), builds, &report)
	lock, readErr := readLock(path)
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	wants := map[string]string{}
	for _, entry := range lock.entries {
		wants[entry.Name] = entry.Want
	}
	if wants["cuda-nvcc-tools"] != "12.6.*" || wants["libcufft"] != "11.3.0.1" || wants["cuda-nvtx-dev"] != "" || !strings.Contains(report.String(), "no cuda-nvtx-dev") {
		t.Errorf("it wants %v, and says %q", wants, &report)
	}
	if wants["nccl"] != "2.26" || wants["libnvshmem-dev"] != "" {
		t.Errorf("a build for another CUDA, or a library whose packages differ in version, is among %v", wants)
	}
	if _, err := startCUDALock("12.7", t.TempDir(), builds, &report); err == nil || !strings.Contains(err.Error(), "no cuda-cccl_linux-64 for CUDA 12.7") {
		t.Errorf("a release that conda-forge lacks gives %v", err)
	}
}
