package focus

import (
	"iter"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/internal/csource"
)

// wordIndex tells which files have some words, and which seem to include a file. It takes no notice of
// comments or conditions, and so errs towards too many.
type wordIndex struct {
	// files holds those that have each word, in the order of their IDs.
	files map[string][]*tree.File
	// includes holds the include lines by the base name of their file.
	includes map[string][]includeLine
}

type includeLine struct {
	from *tree.File
	path string
}

// readWords reads all the code of a tree for the words of some clues.
func readWords(r *sources.Reader, clues []clue) *wordIndex {
	var wanted wordSet
	for _, c := range clues {
		for _, word := range c.words {
			wanted.add(word)
		}
	}
	type contents struct{ words, includes []string }
	found := make([]contents, len(r.Tree.Files))
	var readers sync.WaitGroup
	for first := range runtime.GOMAXPROCS(0) {
		readers.Add(1)
		go func() {
			defer readers.Done()
			for i := first; i < len(found); i += runtime.GOMAXPROCS(0) {
				if f := r.Tree.Files[i]; f.Kind != tree.Other && f.IsReadable() {
					text, _ := r.ReadFile(f) // the plan reports it, if it matters
					found[i] = contents{wanted.foundIn(text), includesIn(text)}
				}
			}
		}()
	}
	readers.Wait()
	index := &wordIndex{map[string][]*tree.File{}, map[string][]includeLine{}}
	for i, f := range r.Tree.Files {
		for _, word := range found[i].words {
			index.files[word] = append(index.files[word], f)
		}
		for _, name := range found[i].includes {
			index.includes[path.Base(name)] = append(index.includes[path.Base(name)], includeLine{f, name})
		}
	}
	return index
}

func (x *wordIndex) withAll(words []string) (found []*tree.File) {
	if len(words) == 0 {
		return nil
	}
	rarest := slices.MinFunc(words, func(a, b string) int { return len(x.files[a]) - len(x.files[b]) })
	return slices.DeleteFunc(slices.Clone(x.files[rarest]), func(f *tree.File) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			_, has := slices.BinarySearchFunc(x.files[word], f, func(a, b *tree.File) int { return a.ID - b.ID })
			return !has
		})
	})
}

// includers returns the files with an include that may name f.
func (x *wordIndex) includers(t *tree.Tree, f *tree.File) (found []*tree.File) {
	for _, line := range x.includes[path.Base(f.Path)] {
		if !strings.HasSuffix(f.Path, line.path) && !strings.HasPrefix(line.path, ".") && t.File(line.path) != nil {
			continue // it spells out the path of a namesake
		}
		if beside := t.File(path.Join(line.from.Folder.Path, line.path)); beside == f || beside == nil {
			found = append(found, line.from)
		}
	}
	return found
}

// wordSet is a set of words that is quick to rule others out of.
type wordSet struct {
	words map[string]bool
	// lengths holds, for each first byte, a bit for each length.
	lengths [256]uint64
}

func (s *wordSet) add(word string) {
	if s.words == nil {
		s.words = map[string]bool{}
	}
	s.words[word] = true
	s.lengths[word[0]] |= 1 << (len(word) % 64)
}

// foundIn returns the words of the set that a text has.
func (s *wordSet) foundIn(text []byte) (found []string) {
	for word := range words(text) {
		if s.lengths[word[0]]&(1<<(len(word)%64)) != 0 && s.words[string(word)] && !slices.Contains(found, string(word)) {
			found = append(found, string(word))
		}
	}
	return found
}

var inWord = func() (table [256]bool) {
	for c := range table {
		table[c] = c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

func words(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for end := 0; end < len(text); end++ {
			start := end
			for end < len(text) && inWord[text[end]] {
				end++
			}
			if end > start && !yield(text[start:end]) {
				return
			}
		}
	}
}

func wordsOf(text string) (all []string) {
	for word := range words([]byte(text)) {
		all = append(all, string(word))
	}
	return all
}

// includesIn returns the paths that a text may include.
func includesIn(data []byte) (paths []string) {
	text := csource.Read(data)
	for _, include := range text.PossibleIncludes() {
		if !include.Computed {
			paths = append(paths, strings.Clone(include.Path))
		}
	}
	return paths
}
