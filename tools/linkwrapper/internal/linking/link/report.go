package link

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// Report says what went into a linked image.
type Report struct {
	Arch    string         `json:"target"`
	Members []ReportMember `json:"members"`
}

// ReportMember is a member that was chosen.
type ReportMember struct {
	input.Origin
	Format image.Format `json:"format"`
	Why    string       `json:"why"`
	// Modules are the IDs by which the member's host code registers.
	Modules []string `json:"modules,omitempty"`
}

func (l *linker) writeReport(w io.Writer) error {
	report := Report{Arch: l.Arch.String(), Members: []ReportMember{}}
	var lastHost *io.SectionReader
	for _, m := range l.chosen {
		symbols := m.symbols
		// The sources of one host object are neighbours, and the first lists the IDs of all.
		if m.host != nil && m.host != lastHost {
			info, err := image.Read(m.host)
			if err != nil {
				return fmt.Errorf("%s: %w", m.Origin, err)
			}
			symbols, lastHost = append(info.Symbols, symbols...), m.host
		}
		report.Members = append(report.Members, ReportMember{m.Origin, m.format, m.reason.String(), input.ModuleIDs(symbols)})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

// ReadReport reads a file that a link wrote.
func ReadReport(path string) (Report, error) {
	var report Report
	text, err := os.ReadFile(path)
	if err != nil {
		return report, err
	}
	if err := json.Unmarshal(text, &report); err != nil || report.Arch == "" {
		return report, fmt.Errorf("%s is not a report of linkwrapper link", path)
	}
	return report, nil
}

func (l *linker) printWhy() {
	for _, m := range l.chosen {
		fmt.Fprintf(l.job.Stdout, "%s %s\n", m.Origin, m.reason)
	}
}
