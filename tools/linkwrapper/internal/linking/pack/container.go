package pack

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/container"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// Compression is how hard images are compressed.
type Compression string

// The levels of compression.
const (
	None  Compression = "none"
	Speed Compression = "speed"
	Size  Compression = "size"
)

// Sizes of one embedded container. Host code reaches its data by 32-bit offsets, so a program breaks at 2 GiB in all.
const (
	largeContainer = 512 << 20
	maxContainer   = 2 << 30
)

// Contents says what goes in a fatbin or bundle, and for which host.
type Contents struct {
	Images    []Image // all of one vendor
	Compress  Compression
	Fatbinary string // NVIDIA's tool
	CPU       CPU

	// A fatbin records these.
	PTXOptions []string // for ptxas, which the driver applies when it compiles the PTX
	Debug      bool     // the images have debug information
	Source     string   // the name by which debuggers and profilers know it
}

// vendor returns the images' vendor, which is empty if there are none.
func (c Contents) vendor() gpu.Vendor {
	if len(c.Images) == 0 {
		return ""
	}
	return c.Images[0].Arch.Vendor()
}

// pack returns a fatbin or a bundle.
func (c Contents) pack(j *job.Job, relocatable bool) (*io.SectionReader, error) {
	var images []opened
	for _, i := range c.Images {
		o, err := i.open(j)
		switch {
		case err != nil:
			return nil, err
		case o.Arch.Kind == gpu.CPU:
			return nil, args.Usagef("only OpenMP has images for cpu")
		case o.Arch.Vendor() != c.vendor():
			return nil, args.Usagef("%s and %s cannot share a container: they are for different vendors", c.Images[0].Arch, i.Arch)
		case o.info.Format == image.PTX && o.Arch.Kind != gpu.PTX:
			return nil, fmt.Errorf("%s is PTX, so give it as %s and not as %s", i.Path, o.info.Arch, o.Arch)
		case relocatable && o.info.Linked:
			return nil, fmt.Errorf("%s is a finished %s, but --rdc asks for relocatable code", i.Path, o.info.Format)
		case !relocatable && !o.info.Linked && o.info.Format != image.PTX && o.info.Format != image.LTOIR:
			return nil, fmt.Errorf("%s is relocatable %s, which no GPU can load: link it first", i.Path, o.info.Format)
		case slices.ContainsFunc(images, func(other opened) bool { return other.Arch == o.Arch && other.info.Format == o.info.Format }):
			return nil, args.Usagef("two images for %s", o.Arch)
		}
		images = append(images, o)
	}
	switch c.vendor() {
	case gpu.AMD:
		return c.bundle(j, images)
	case gpu.NVIDIA:
		return c.fatbin(j, images, relocatable)
	}
	return container.Fatbin(), nil
}

func (c Contents) bundle(j *job.Job, images []opened) (*io.SectionReader, error) {
	// The runtime takes the first entry that fits, so a family comes after its own processors.
	entries := []container.BundleEntry{{ID: "host-" + string(c.CPU) + "-unknown-linux-gnu-", Data: blob.Of(nil)}}
	for _, generic := range []bool{false, true} {
		for _, i := range images {
			if i.Arch.Generic() == generic {
				entries = append(entries, container.BundleEntry{ID: "hipv4-" + image.AMDTriple + "--" + i.Arch.String(), Data: i.data})
			}
		}
	}
	bundle := container.Bundle(entries)
	if c.Compress == None {
		return bundle, nil
	}
	level := zstd.SpeedFastest
	if c.Compress == Size {
		level = zstd.SpeedBestCompression
	}
	path, err := j.Scratch("bundle")
	if err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(container.CompressBundle(file, bundle, level), file.Close()); err != nil {
		return nil, fmt.Errorf("compressing the bundle: %w", err)
	}
	return j.Store.Open(path)
}

var fatbinKinds = map[image.Format]string{image.Cubin: "elf", image.PTX: "ptx", image.LTOIR: "nvvm"}

// fatbin runs fatbinary in the scratch folder, on links: it splits paths at commas.
func (c Contents) fatbin(j *job.Job, images []opened, relocatable bool) (*io.SectionReader, error) {
	if c.Fatbinary == "" {
		return nil, args.Usagef("--fatbinary is required for NVIDIA images")
	}
	output, err := j.Scratch("fatbin")
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(output)
	options := []string{"-64", "--create=fatbin", "--compress=false"}
	if c.Compress != None {
		options = append(options[:2], "--compress-all", "--compress-mode="+string(c.Compress))
	}
	ptxOptions := c.PTXOptions
	if relocatable {
		options, ptxOptions = append(options, "--device-c"), append([]string{"--compile-only"}, ptxOptions...)
	}
	if len(ptxOptions) > 0 {
		options = append(options, "--cmdline="+strings.Join(ptxOptions, " "))
	}
	if c.Debug {
		options = append(options, "-g")
	}
	if c.Source != "" {
		options = append(options, "--ident="+c.Source)
	}
	for n, i := range images {
		name := fmt.Sprintf("%d.%s", n, i.info.Format)
		path, err := filepath.Abs(i.Path)
		if err != nil {
			return nil, err
		}
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
			return nil, err
		}
		options = append(options, fmt.Sprintf("--image3=kind=%s,sm=%s,file=%s", fatbinKinds[i.info.Format], i.Arch.SM, name))
	}
	program, err := exec.LookPath(c.Fatbinary)
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run fatbinary: %w", err)
	}
	cmd := j.Command(program, options...)
	cmd.Dir = dir
	messages, err := j.Run(cmd)
	if err != nil {
		return nil, job.Failure(err, messages)
	}
	fmt.Fprint(j.Stderr, messages)
	return j.Store.Open(output)
}

// checkSize refuses a container that cannot be linked into a program, and warns of one that is a large share of the limit.
func checkSize(j *job.Job, size int64) error {
	const cure = "Set --@rules_offload//rules:compress=size, or build for fewer GPUs with only_archs."
	switch {
	case size >= maxContainer:
		return fmt.Errorf("the device images take %d MiB, and a program cannot address more than 2 GiB of code and data\n  %s", size>>20, cure)
	case size >= largeContainer:
		j.Warnf("the device images of %s take %d MiB. Past 2 GiB in one program, the host link fails with relocations that overflow.\n  %s", cmp.Or(j.Label, "this object"), size>>20, cure)
	}
	return nil
}
