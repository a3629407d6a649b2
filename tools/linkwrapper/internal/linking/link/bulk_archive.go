package link

import (
	"bufio"
	"fmt"
	"io"
	"runtime"
	"slices"

	"rules_offload/tools/linkwrapper/internal/formats/ar"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// bulkVendor is a vendor whose linker makes the same image from one archive of the members as from a file for each.
// Making and deleting those files can take longer than linking them.
type bulkVendor interface {
	// inArchive returns a member in a form that the linker takes from an archive.
	inArchive(*linker, *member) *io.SectionReader
	// wholeArchive returns the arguments that link every member of an archive, in order.
	wholeArchive(path string) []string
	// memberName is how the linker's messages name a member of an archive.
	memberName(path, name string) string
}

// minBulk is the number of members from which the archive is worth writing.
const minBulk = 16

// bulk returns the vendor if this link's members are to go in one archive.
func (l *linker) bulk() (bulkVendor, bool) {
	// Some of the linkers' options treat archives, or host objects, in a way of their own.
	if len(l.chosen) < minBulk || len(l.LinkerArgs) > 0 || l.OpenMP || l.job.KeepScratch {
		return nil, false
	}
	if l.vendor == (nvidia{}) {
		// The host objects are for x86-64, and no nvlink for another host has been tried on them.
		allCubins := !slices.ContainsFunc(l.chosen, func(m *member) bool { return m.format != image.Cubin })
		return nvidia{}, allCubins && runtime.GOARCH == "amd64"
	}
	return amd{}, l.vendor == (amd{})
}

// stageInBulk writes the chosen members to an archive, and returns the linker's arguments for it.
func (l *linker) stageInBulk(v bulkVendor) ([]string, error) {
	members := make([]ar.Member, len(l.chosen))
	for i, m := range l.chosen {
		members[i] = ar.Member{Name: fmt.Sprintf("member-%d.o", m.position), Data: v.inArchive(l, m)}
	}
	path, err := l.job.StageFrom("members.a", func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 64<<10)
		if err := ar.Write(buffer, members); err != nil {
			return err
		}
		return buffer.Flush()
	})
	if err != nil {
		return nil, fmt.Errorf("extracting the members: %w", err)
	}
	for i, m := range l.chosen {
		m.staged = v.memberName(path, members[i].Name)
	}
	return v.wholeArchive(path), nil
}
