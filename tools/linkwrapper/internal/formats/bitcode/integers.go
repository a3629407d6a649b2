package bitcode

import "io"

// Integers returns, by name, the first value of each variable that is a plain integer or all zeros.
func Integers(r *io.SectionReader) (map[string]int64, error) {
	const constantsBlock, ifuncRecord = 11, 15
	const setTypeRecord, nullRecord, integerRecord = 1, 2, 4
	const initializerField = 4

	// A module numbers its globals and then its constants, in the order of their records.
	s, m := openStream(r, moduleBlock, constantsBlock, stringTableBlock), &Module{}
	defer s.close()
	var names *io.SectionReader
	var count uint64
	values, initializers := map[uint64]int64{}, map[int]uint64{}
	_, err := topLevel(s, func(b block) {
		s.shared = map[uint64][][]operand{}
		s.walk(b, func(id uint64, r record) {
			switch {
			case id == stringTableBlock:
				names = r.data
			case id == moduleBlock && (r.code == variableRecord || r.code == functionRecord || r.code == aliasRecord || r.code == ifuncRecord):
				count++
				index := len(m.Globals)
				if m.addRecord(r); len(m.Globals) > index && m.Globals[index].Variable && m.Globals[index].Defined {
					initializers[index] = r.operands[initializerField]
				}
			case id == constantsBlock && r.code != setTypeRecord:
				if count++; r.code == nullRecord {
					values[count] = 0
				} else if r.code == integerRecord && len(r.operands) > 0 {
					// The lowest bit is the sign.
					values[count] = int64(r.operands[0]>>1) * (1 - 2*int64(r.operands[0]&1))
				}
			}
		})
	})
	if err != nil {
		return nil, err
	}
	if names == nil {
		return nil, ErrCorrupt
	}
	if err := m.name(names); err != nil {
		return nil, err
	}
	integers := map[string]int64{}
	for index, initializer := range initializers {
		if value, found := values[initializer]; found {
			integers[m.Globals[index].Name] = value
		}
	}
	return integers, nil
}
