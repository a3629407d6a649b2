package hermetic

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"rules_offload/internal/expect"
	"rules_offload/internal/install/apt"
	"rules_offload/internal/install/cache"
)

// installBuildBox unpacks BuildBox with its own C library, which is newer than the machine's,
// and returns a folder of scripts that start its programs.
func installBuildBox(t *testing.T) string {
	const suiteName = "forky"
	const script = `#!/bin/sh
exec "%[1]s/ld-linux-x86-64.so.2" --library-path "%[1]s" "%[2]s" "$@"
`
	store, err := cache.Default()
	expect.NoError(t, err)
	dir, err := store.Ensure("test-buildbox", []string{suiteName, script}, func(dir string) error {
		suite, err := apt.Open(suiteName)
		if err != nil {
			return err
		}
		defer suite.Close()
		packages, err := suite.WithDependencies("buildbox")
		if err != nil {
			return err
		}
		if err := suite.Unpack(dir, packages...); err != nil {
			return err
		}
		for _, name := range []string{"buildbox-casd", "buildbox-run-hosttools"} {
			text := fmt.Appendf(nil, script, dir+"/usr/lib/x86_64-linux-gnu", dir+"/usr/bin/"+name)
			if err := os.WriteFile(filepath.Join(dir, name), text, 0o777); err != nil {
				return err
			}
		}
		return nil
	})
	expect.NoError(t, err)
	return dir
}

// A server is BuildBox on loopback: a cache and an executor for the Remote Execution API.
type server struct {
	t        *testing.T
	programs string
	dir      string
	address  string
	process  *exec.Cmd
}

func startServer(t *testing.T) *server {
	s := &server{t: t, programs: installBuildBox(t), dir: t.TempDir()}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	s.address = free.Addr().String()
	expect.NoError(t, free.Close())
	s.start()
	t.Cleanup(s.kill)
	return s
}

// start runs the server on its address, with whatever an earlier run stored.
func (s *server) start() {
	log, err := os.Create(s.dir + "/log")
	expect.NoError(s.t, err)
	defer log.Close()
	s.process = exec.Command(s.programs+"/buildbox-casd", "--bind="+s.address, "--buildbox-run="+s.programs+"/buildbox-run-hosttools", "--jobs=2", s.dir+"/cache")
	s.process.Env = []string{"BUILDBOX_STAGER=copy-or-link", "PATH=/usr/bin:/bin"}
	s.process.Stdout, s.process.Stderr = log, log
	s.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	expect.NoError(s.t, s.process.Start())
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if connection, err := net.Dial("tcp", s.address); err == nil {
			connection.Close()
			return
		}
	}
	s.kill()
	text, _ := os.ReadFile(log.Name())
	s.t.Fatalf("BuildBox did not start:\n%s", text)
}

// kill ends the server and its runners, as a crash would.
func (s *server) kill() {
	if s.process.ProcessState == nil {
		syscall.Kill(-s.process.Process.Pid, syscall.SIGKILL)
		s.process.Wait()
	}
}
