// Package install lays out programs and libraries in a folder that needs nothing of Bazel's, and that can be moved.
package install

// A Manifest says what to install. The rule offload_install writes it.
type Manifest struct {
	// Name is that of the CMake package.
	Name            string   `json:"name"`
	VendorLibraries bool     `json:"vendor_libraries"`
	SystemLibraries bool     `json:"system_libraries"`
	Exclude         []string `json:"exclude"`
	Targets         []Target `json:"targets"`
}

// A Copy is an input, and its path in the tree.
type Copy struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// A Target is a program, a library or a group of files that the user listed.
type Target struct {
	Label string `json:"label"`
	// Files are a program and its data, or the listed files. Any may be a folder.
	Files []Copy `json:"files"`
	// Loadable and Prebuilt are the shared libraries that those might need.
	Loadable []string   `json:"loadable"`
	Prebuilt []Prebuilt `json:"prebuilt"`
	Library  *Library   `json:"library"`
}

// Prebuilt is a toolkit's library or a library_import.
type Prebuilt struct {
	Vendor bool `json:"vendor"`
	// Opened is set when a program opens it at the first call, and so does not list it among its needs.
	Opened     bool     `json:"opened"`
	Shared     []string `json:"shared"`
	Companions []Copy   `json:"companions"`
	Data       []Copy   `json:"data"`
}

// A Library is what a build outside Bazel needs to use one.
type Library struct {
	Name     string   `json:"name"`
	Headers  []Copy   `json:"headers"`
	Includes []string `json:"includes"`
	Defines  []string `json:"defines"`
	// Shared is the file of a shared library. A static one has Link, in which each input comes before those that it needs.
	Shared string  `json:"shared"`
	Link   []Input `json:"link"`
}

// An Input of a link has one of Archive, Shared, Elsewhere and Flags.
type Input struct {
	Archive *Archive `json:"archive"`
	Shared  string   `json:"shared"`
	// Elsewhere is the name of a file that the user's own toolkit has.
	Elsewhere string   `json:"elsewhere"`
	Flags     []string `json:"flags"`
}

// An Archive is a static library.
type Archive struct {
	Copy
	Whole bool `json:"whole"`
	// RDC is "nvidia" or "amd" if it needs a device link, and Archs are then its architectures.
	RDC   string   `json:"rdc"`
	Archs []string `json:"archs"`
	// Objects, if there are any, are the members to make it from, in place of From.
	Objects []Object `json:"objects"`
}

// An Object is a host object, and the device code that the rules keep apart from it.
type Object struct {
	Host string `json:"host"`
	// Fatbin is, for NVIDIA, the object that holds the images.
	Fatbin string `json:"fatbin"`
	// Bitcode is, for AMD, a file for each of the archive's Archs.
	Bitcode []string `json:"bitcode"`
}
