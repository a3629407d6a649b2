package bazeltest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rules_offload/internal/expect"
)

// Archives is a server on loopback that stands for the public archives, under /HOST/, and for a mirror, under /mirror/.
type Archives struct {
	URL string
	// Files holds each package's file by the path of its URL.
	Files map[string]string

	lock  sync.Mutex
	asked []string
}

// ServeArchives serves the pinned packages that a workspace's repository cache holds.
func ServeArchives(w *Workspace) *Archives {
	a := &Archives{Files: map[string]string{}}
	cache := strings.TrimSpace(w.Must("info", "repository_cache").Stdout)
	locks, err := filepath.Glob(filepath.Join(Checkout(), "rules/private/toolkits/locks/*.json"))
	expect.NoError(w.t, err)
	for _, name := range locks {
		text, err := os.ReadFile(name)
		expect.NoError(w.t, err)
		var lock struct {
			Packages []struct{ Source, Path, SHA256, Snapshot string }
		}
		expect.NoError(w.t, json.Unmarshal(text, &lock))
		for _, p := range lock.Packages {
			file, public := filepath.Join(cache, "content_addressable/sha256", p.SHA256, "file"), "/prefix.dev/conda-forge/"
			if p.Source == "debian" {
				public = "/snapshot.debian.org/archive/debian/" + p.Snapshot + "/"
			}
			a.Files[public+p.Path], a.Files["/mirror/"+p.Path] = file, file
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		a.lock.Lock()
		a.asked = append(a.asked, strings.Split(request.URL.Path, "/")[1])
		a.lock.Unlock()
		if file := a.Files[request.URL.Path]; file != "" {
			http.ServeFile(out, request, file)
		} else {
			http.NotFound(out, request)
		}
	}))
	w.t.Cleanup(server.Close)
	a.URL = server.URL
	return a
}

// RedirectAll returns a configuration of Bazel's downloader that sends a request for any host to this server.
func (a *Archives) RedirectAll() string {
	return `rewrite ([a-z].*) ` + a.URL + "/$1\nallow 127.0.0.1\nblock *\n"
}

// Asked returns the first folders of the requests since the last call, less those that repeat the one before.
func (a *Archives) Asked() []string {
	a.lock.Lock()
	defer a.lock.Unlock()
	asked := slices.Compact(a.asked)
	a.asked = nil
	return asked
}
