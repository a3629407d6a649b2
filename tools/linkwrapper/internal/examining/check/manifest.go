package check

import (
	"encoding/json"
	"fmt"
	"os"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
)

// manifest is what the build knows of the file. The rules write it, in rules/private/check/manifest.bzl.
type manifest struct {
	Archs     archs      `json:"archs"` // those that the file is meant to run on
	Libraries []*library `json:"libraries"`
	// Shared are the shared libraries that the file may load, other than prebuilt ones.
	Shared []string `json:"shared"`
}

// library is a Bazel target whose device code the file may hold.
type library struct {
	Label   string `json:"label"`
	Archs   archs  `json:"archs"` // those that it must have code for
	Sources []struct {
		Name    string   `json:"name"`
		Objects []string `json:"objects"`
	} `json:"sources"`
	// DeviceArchives hold the relocatable code of Sources.
	DeviceArchives []string `json:"device_archives"`
	Archives       []string `json:"archives"` // prebuilt
	Shared         []string `json:"shared"`   // prebuilt
	// Direct is true for a dependency that the file's own rule lists.
	Direct bool `json:"direct"`
	// Excused is true for a library that is not judged. A vendor's has its own way to choose among its modules.
	Excused bool `json:"excused"`
}

type archs []gpu.Arch

func (a *archs) UnmarshalJSON(data []byte) error {
	var names []string
	if err := json.Unmarshal(data, &names); err != nil {
		return err
	}
	for _, name := range names {
		parsed, err := gpu.Parse(name)
		if err != nil {
			return err
		}
		*a = append(*a, parsed)
	}
	return nil
}

func readManifest(path string) (m manifest, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}
