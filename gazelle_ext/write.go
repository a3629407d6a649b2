package offload

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/bazelbuild/bazel-gazelle/rule"
	bzl "github.com/bazelbuild/buildtools/build"
)

// replacement is the new text of a BUILD file, in a temporary file beside it.
type replacement struct {
	file              *rule.File
	text              []byte
	temporary, target string
	err               error
}

// writeFiles replaces the BUILD files that have changed, once all their new texts are on the disk.
// Gazelle would write each in place, and report success after a failure. It then finds nothing left to write.
func (l *offloadLang) writeFiles() {
	var all []*replacement
	for _, d := range l.visited {
		if d.output != nil {
			all = append(all, &replacement{file: d.output})
		}
	}
	var writers sync.WaitGroup
	for first := range runtime.GOMAXPROCS(0) {
		writers.Add(1)
		go func() {
			defer writers.Done()
			for i := first; i < len(all); i += runtime.GOMAXPROCS(0) {
				all[i].err = all[i].stage(i)
			}
		}()
	}
	writers.Wait()
	if i := slices.IndexFunc(all, func(r *replacement) bool { return r.err != nil }); i >= 0 {
		for _, r := range all {
			_ = os.Remove(r.temporary) // the first error is the one to tell
		}
		l.failures = append(l.failures, fmt.Sprintf("%s cannot be written: %v.", all[i].file.Path, all[i].err))
		l.stopIfFailed()
	}
	staged := slices.DeleteFunc(all, func(r *replacement) bool { return r.temporary == "" })
	for _, r := range staged {
		if err := os.Rename(r.temporary, r.target); err != nil {
			log.Fatalf("%s cannot be replaced: %v.", r.file.Path, err)
		}
		if r.file.Content = r.text; l.options.print0 {
			fmt.Printf("%s\x00", r.file.Path)
		}
	}
}

// mendLineEnds reads the strings of a file with CRLF line ends again. buildtools takes a backslash before
// one for a character, where Bazel takes it to join two lines.
func mendLineEnds(f *rule.File) {
	if !bytes.Contains(f.Content, []byte("\\\r\n")) {
		return
	}
	bzl.Walk(f.File, func(x bzl.Expr, _ []bzl.Expr) {
		if text, ok := x.(*bzl.StringExpr); ok && strings.Contains(text.Token, "\r\n") {
			text.Token = strings.ReplaceAll(text.Token, "\r\n", "\n")
			text.Value, _, _ = bzl.Unquote(text.Token) // it was valid before
		}
	})
}

// stage writes the temporary file, with the permissions of the old one. A link is followed, and stays.
// It does nothing for a file that is current. number tells apart those that lead to one file.
func (r *replacement) stage(number int) error {
	if r.text = r.file.Format(); bytes.Equal(r.text, r.file.Content) {
		return nil
	}
	r.target = r.file.Path
	var old fs.FileInfo
	if r.file.Content != nil {
		f, err := os.OpenFile(r.target, os.O_WRONLY, 0) // a file that is read-only stays as it is
		if err != nil {
			return err
		}
		defer f.Close()
		if old, err = f.Stat(); err != nil {
			return err
		}
		if r.target, err = filepath.EvalSymlinks(r.target); err != nil {
			return err
		}
	}
	r.temporary = fmt.Sprintf("%s.%d-%d.new", r.target, os.Getpid(), number)
	err := os.WriteFile(r.temporary, r.text, 0o666)
	if err == nil && old != nil {
		err = os.Chmod(r.temporary, old.Mode())
	}
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}
