package cache

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A test starts this program again, with holderVar set, as a second user of a cache.
const holderVar = "CACHE_TEST_HOLDER"

func TestMain(m *testing.M) {
	dir := os.Getenv(holderVar)
	if dir == "" {
		os.Exit(m.Run())
	}
	_, err := Cache{dir, io.Discard}.Ensure("tool", 1, func(dir string) error {
		if err := touch("from-holder")(dir); err != nil {
			return err
		}
		fmt.Println("filling")
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	})
	if err != nil {
		panic(err)
	}
}

// startHolder returns a process that is halfway through an install, which it finishes when finish is closed.
func startHolder(t *testing.T, dir string) (holder *exec.Cmd, finish io.Closer) {
	t.Helper()
	holder = exec.CommandContext(t.Context(), os.Args[0])
	holder.Env = append(os.Environ(), holderVar+"="+dir)
	stdin, inErr := holder.StdinPipe()
	stdout, outErr := holder.StdoutPipe()
	if err := errors.Join(inErr, outErr, holder.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return holder, stdin
}

func touch(name string) func(dir string) error {
	return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), nil, 0o666) }
}

// ensure makes an install of one file, and returns its folder and the files that it then holds.
func ensure(t *testing.T, c Cache, recipe any, file string) (dir, files string) {
	t.Helper()
	dir, err := c.Ensure("tool", recipe, touch(file))
	if err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.Name() != completeMark {
			files += entry.Name()
		}
	}
	return dir, files
}

func TestEachRecipeIsInstalledOnce(t *testing.T) {
	var progress strings.Builder
	c := Cache{filepath.Join(t.TempDir(), "not", "yet"), &progress}
	first, _ := ensure(t, c, []string{"a", "b"}, "first")
	if !strings.Contains(progress.String(), "Installing tool in "+first) {
		t.Errorf("the progress is %q", progress.String())
	}

	progress.Reset()
	if dir, files := ensure(t, c, []string{"a", "b"}, "second"); dir != first || files != "first" || progress.Len() > 0 {
		t.Errorf("the same recipe gave %s, holding %q, and reported %q", dir, files, progress.String())
	}
	if dir, files := ensure(t, c, []string{"a b"}, "third"); dir == first || files != "third" {
		t.Errorf("another recipe gave %s, holding %q", dir, files)
	}
}

func TestDeletedInstallIsMadeAgain(t *testing.T) {
	c := Cache{t.TempDir(), io.Discard}
	dir, _ := ensure(t, c, 1, "first")
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if _, files := ensure(t, c, 1, "second"); files != "second" {
		t.Errorf("the install holds %q", files)
	}
}

func TestFailedInstallLeavesNothing(t *testing.T) {
	c := Cache{t.TempDir(), io.Discard}
	cause := errors.New("no space")
	var partial string
	_, err := c.Ensure("tool", 1, func(dir string) error {
		partial = dir
		return errors.Join(touch("partial")(dir), cause)
	})
	if !errors.Is(err, cause) || !strings.Contains(err.Error(), "installing tool") {
		t.Errorf("the error is %v", err)
	}
	if _, err := os.Stat(partial); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%s is left: %v", partial, err)
	}
}

func TestKilledInstallStartsAfresh(t *testing.T) {
	c := Cache{t.TempDir(), io.Discard}
	holder, _ := startHolder(t, c.Dir)
	if err := holder.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	holder.Wait() // reports the kill
	if _, files := ensure(t, c, 1, "mine"); files != "mine" {
		t.Errorf("the install holds %q", files)
	}
}

type onWrite func(line string)

func (f onWrite) Write(line []byte) (int, error) {
	f(string(line))
	return len(line), nil
}

func TestSecondProcessWaitsForTheFirst(t *testing.T) {
	dir := t.TempDir()
	holder, finish := startHolder(t, dir)
	var progress string
	c := Cache{dir, onWrite(func(line string) {
		progress += line
		finish.Close()
	})}
	if _, files := ensure(t, c, 1, "mine"); files != "from-holder" {
		t.Errorf("the install holds %q", files)
	}
	if progress != "Waiting for another process to install tool\n" {
		t.Errorf("the progress is %q", progress)
	}
	if err := holder.Wait(); err != nil {
		t.Error(err)
	}
}

func TestUnusableFolderNamesTheSetting(t *testing.T) {
	_, err := Cache{os.DevNull, io.Discard}.Ensure("tool", 1, touch("file"))
	if err == nil || !strings.Contains(err.Error(), EnvVar) {
		t.Errorf("the error is %v", err)
	}
}

func TestDefault(t *testing.T) {
	for _, test := range []struct{ setting, xdg, home, want string }{
		{"/chosen/", "/xdg", "/home", "/chosen"},
		{"", "/xdg", "/home", "/xdg/rules_offload"},
		{"", "", "/home", "/home/.cache/rules_offload"},
		{"relative", "/xdg", "/home", ""},
		{"", "", "", ""},
	} {
		t.Setenv(EnvVar, test.setting)
		t.Setenv("XDG_CACHE_HOME", test.xdg)
		t.Setenv("HOME", test.home)
		got, err := Default()
		if refused := err != nil && strings.Contains(err.Error(), EnvVar); got.Dir != test.want || refused != (test.want == "") {
			t.Errorf("%+v: got %q, %v", test, got.Dir, err)
		}
	}
}
