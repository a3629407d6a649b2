package check

import (
	"fmt"
	"strconv"
	"strings"

	"rules_offload/tools/linkwrapper/internal/blob"
	"rules_offload/tools/linkwrapper/internal/image"
	"rules_offload/tools/linkwrapper/internal/input"
)

// addOpenMPImage reads "ADDRESS SIZE". OpenMP registers each image by itself, in no container.
func (p *probe) addOpenMPImage(m *module, place string) error {
	distance, sizeText, _ := strings.Cut(place, " ")
	size, err := strconv.ParseUint(sizeText, 10, 64)
	if err != nil {
		return err
	}
	data, err := p.dataAt(distance)
	if err == nil {
		data, err = blob.Slice(data, 0, size, "an OpenMP image")
	}
	if err != nil {
		return err
	}
	info, err := image.Read(data)
	if err != nil {
		return fmt.Errorf("what the host registers as an OpenMP image cannot be read: %w", err)
	}
	m.images = append(m.images, input.Image{Format: info.Format, Target: info.Target, Data: data})
	return nil
}
