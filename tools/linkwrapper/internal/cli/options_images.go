package cli

import (
	"errors"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/linking/pack"
)

const contentsUsage = `
  --image ARCH=FILE           an image; all are for one vendor
  --fatbinary PATH            NVIDIA's tool
  --debug                     NVIDIA's images have debug information
  --compress none|speed|size
  --cpu x86_64|aarch64        the host`

func addContentsOptions(set *args.Set, c *pack.Contents) {
	c.Compress, c.CPU = pack.None, pack.X86_64
	set.String("--fatbinary", &c.Fatbinary)
	set.Switch("--debug", &c.Debug, true)
	set.Value("--compress", oneOf(&c.Compress, pack.None, pack.Speed, pack.Size))
	set.Value("--cpu", oneOf(&c.CPU, pack.X86_64, pack.AArch64))
	set.Value("--image", func(value string) error {
		name, path, found := strings.Cut(value, "=")
		if !found {
			return errors.New("expected ARCH=FILE")
		}
		arch, err := parseDevice(name)
		c.Images = append(c.Images, pack.Image{Arch: arch, Path: path})
		return err
	})
}
