package elfdynamic

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// KeepRunPath returns a shared library whose run path is cut down to keep, which must be a part of it.
// The rest is wiped, and nothing moves in the file.
func KeepRunPath(data *io.SectionReader, keep string) (*io.SectionReader, error) {
	f, err := elf.NewFile(data)
	if err != nil {
		return nil, fmt.Errorf("not a shared library: %w", err)
	}
	t, err := readTables(data, f)
	if err != nil {
		return nil, err
	}
	old, err := t.runPath()
	if err != nil {
		return nil, err
	}
	if old.text == nil {
		return nil, errors.New("it was linked with no run path")
	}
	from := strings.Index(":"+string(old.text)+":", ":"+keep+":")
	if from < 0 {
		return nil, fmt.Errorf("its run path is %s, which lacks %s", old.text, keep)
	}
	to := from + len(keep)
	if old.own < from || old.own <= to && to < len(old.text) {
		return nil, fmt.Errorf("its run path shares its bytes with the name %s", old.text[old.own:])
	}
	clear(old.text[:from])
	clear(old.text[to:max(to, old.own)])
	for i, entry := range t.entries {
		if isRunPath(entry) {
			t.entries[i].Val = old.start + uint64(from)
		}
	}
	return t.writtenTo(data), nil
}

// Set returns the file with another run path, or with none if folders is empty. LD_LIBRARY_PATH is searched before it.
// A name that is not empty becomes the SONAME. The old run path is wiped, and the file grows only if the new text has no room there.
func Set(data *io.SectionReader, folders []string, name string) (*io.SectionReader, error) {
	f, err := elf.NewFile(data)
	if err != nil {
		return nil, err
	}
	t, err := readTables(data, f)
	if err != nil {
		return nil, err
	}
	old, err := t.runPath()
	if err != nil {
		return nil, err
	}
	room := old.text[:old.own]
	clear(room)
	t.entries = slices.DeleteFunc(t.entries, func(e elf.Dyn64) bool { return isRunPath(e) || name != "" && elf.DynTag(e.Tag) == elf.DT_SONAME })

	grows, place := false, old.start
	add := func(tag elf.DynTag, text string) {
		switch {
		case text == "":
		case len(text) < len(room):
			t.entries = append(t.entries, elf.Dyn64{Tag: int64(tag), Val: place})
			copy(room, text)
			room, place = room[len(text)+1:], place+uint64(len(text)+1)
		default:
			t.entries = append(t.entries, elf.Dyn64{Tag: int64(tag), Val: uint64(len(t.names))})
			t.names, grows = slices.Concat(t.names, []byte(text), []byte{0}), true
			room = nil // it lies in the old copy of the table
		}
	}
	add(elf.DT_RUNPATH, strings.Join(folders, ":"))
	add(elf.DT_SONAME, name)
	if name != "" {
		if data, err = t.renameBaseVersion(data, f, name, t.entries[len(t.entries)-1].Val); err != nil {
			return nil, err
		}
	}
	if grows || uint64(len(t.entries)+1)*entrySize > t.entrySection.FileSize {
		return t.appendedTo(data, f)
	}
	return t.writtenTo(data), nil
}

// renameBaseVersion gives the file's own symbol version the name that is at some place in the table.
// In a library that has no SONAME, gold names that version after the output's path.
func (t *tables) renameBaseVersion(data *io.SectionReader, f *elf.File, name string, place uint64) (*io.SectionReader, error) {
	// The fields of Elf64_Verdef, and of the Elf64_Verdaux that follows it.
	const flagsAt, hashAt, auxAt, nameAt, size = 2, 8, 12, 20, 28
	section := f.SectionByType(elf.SHT_GNU_VERDEF)
	if section == nil {
		return data, nil
	}
	version, err := blob.Read(data, section.Offset, size, section.Name)
	if err != nil || elf.DynamicVersionFlag(le.Uint16(version[flagsAt:]))&elf.VER_FLG_BASE == 0 || le.Uint32(version[auxAt:]) != nameAt {
		return data, err
	}
	old, err := t.at(uint64(le.Uint32(version[nameAt:])), "own version")
	if err != nil {
		return nil, err
	}
	// Only the folders go, since the end may be another version's name too.
	clear(old.text[:min(old.own, bytes.LastIndexByte(old.text, '/')+1)])
	var hash uint32
	for _, c := range []byte(name) {
		hash = hash<<4 + uint32(c)
		hash = (hash ^ hash>>24&0xf0) & 0x0fffffff
	}
	le.PutUint32(version[hashAt:], hash)
	le.PutUint32(version[nameAt:], uint32(place))
	return overwrite(data, section.Offset, version), nil
}
