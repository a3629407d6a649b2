package main

import (
	"strings"
	"testing"
)

func TestWithTheMachinesClients(t *testing.T) {
	var index machineIndex
	defer index.close()
	for path, r := range map[string]request{
		"linux-64/cuda-crt-tools-12.9.": {Name: "cuda-crt-tools", Source: "conda", Want: "12.9.*"},
		"pool/main/b/bazel-platforms/":  {Name: "bazel-platforms", Source: "debian", Suite: "forky", Want: "*"},
	} {
		if got, err := index.newest(r); !strings.HasPrefix(got.Path, path) || len(got.SHA256) != 64 || (r.Source == "debian") != strings.HasPrefix(got.Snapshot, "20") {
			t.Errorf("%s gave %+v, %v", r.Name, got, err)
		}
	}
}
