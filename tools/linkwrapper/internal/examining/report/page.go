package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.js
	pageScript string
)

// pageData is what the page's script reads. A large library repeats its names for each GPU, so rows refer to Texts by index.
type pageData struct {
	Title   string   `json:"title"`
	Columns []string `json:"columns"`
	Texts   []string `json:"texts"`
	// A row is the short name, name, GPU, library, place and limit, the block size, and then each figure.
	// A figure that is not known is -1 less the index of the reason.
	Rows  [][]int64 `json:"rows"`
	Sizes []Size    `json:"sizes"`
	Notes []string  `json:"notes"`
}

// WritePage writes a web page that needs no other file. What comes from the images is only in its JSON, which escapes "<".
func (r *Report) WritePage(w io.Writer) error {
	data := pageData{Title: printable(r.Title), Texts: []string{}, Rows: [][]int64{}, Sizes: []Size{}, Notes: []string{}}
	indexes := map[string]int64{}
	text := func(s string) int64 {
		if _, met := indexes[s]; !met {
			indexes[s], data.Texts = int64(len(data.Texts)), append(data.Texts, printable(s))
		}
		return indexes[s]
	}
	for _, c := range Columns {
		data.Columns = append(data.Columns, c.Name)
	}
	for _, k := range r.Kernels {
		row := []int64{text(k.ShortName), text(k.Name), text(k.Arch), text(library(k.Origin)), text(place(k.Origin)), text(string(k.LimitedBy)), k.BlockSize}
		for _, c := range Columns {
			if f := c.Of(k); f.Known {
				row = append(row, max(0, f.Value))
			} else {
				row = append(row, -1-text(k.Unknown[c.Name]))
			}
		}
		data.Rows = append(data.Rows, row)
	}
	for _, s := range r.Sizes {
		data.Sizes = append(data.Sizes, Size{printable(s.Library), printable(s.Arch), s.Kind, s.Bytes})
	}
	for _, u := range r.Unlisted {
		data.Notes = append(data.Notes, u.explain())
	}
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(pageScript))
	_, err = strings.NewReplacer("{{data}}", string(encoded), "{{script}}", pageScript, "{{hash}}", base64.StdEncoding.EncodeToString(hash[:])).WriteString(w, pageHTML)
	return err
}
