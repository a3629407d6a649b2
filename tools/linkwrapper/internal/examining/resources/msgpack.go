package resources

import "errors"

var errMetadata = errors.New("truncated or corrupt: the kernels' metadata is not MessagePack")

// unpacker decodes MessagePack into int64, string, []any and map[string]any. A boolean is 0 or 1, and anything else nil.
type unpacker struct {
	data   []byte
	failed bool
}

func unpack(data []byte) (any, error) {
	const maxDepth = 16
	u := unpacker{data: data}
	if value := u.value(maxDepth); !u.failed {
		return value, nil
	}
	return nil, errMetadata
}

func (u *unpacker) take(n uint64) (taken []byte) {
	if u.failed = u.failed || n > uint64(len(u.data)); !u.failed {
		taken, u.data = u.data[:n], u.data[n:]
	}
	return taken
}

func (u *unpacker) number(bytes uint64) (n uint64) {
	for _, b := range u.take(bytes) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (u *unpacker) value(depth int) any {
	switch tag := u.number(1); {
	case depth == 0:
		u.failed = true
	case tag < 0x80:
		return int64(tag)
	case tag < 0x90:
		return u.pairs(tag-0x80, depth)
	case tag < 0xa0:
		return u.list(tag-0x90, depth)
	case tag < 0xc0:
		return string(u.take(tag - 0xa0))
	case tag == 0xc0, tag >= 0xe0: // nil, and small negative numbers
	case tag == 0xc2, tag == 0xc3:
		return int64(tag - 0xc2)
	case 0xc4 <= tag && tag <= 0xc6: // bytes
		u.take(u.number(1 << (tag - 0xc4)))
	case tag == 0xca, tag == 0xcb: // floats
		u.take(4 << (tag - 0xca))
	case 0xcc <= tag && tag <= 0xcf:
		return size(u.number(1 << (tag - 0xcc)))
	case 0xd0 <= tag && tag <= 0xd3: // signed numbers, which LLVM writes only for negative ones
		u.take(1 << (tag - 0xd0))
	case 0xd9 <= tag && tag <= 0xdb:
		return string(u.take(u.number(1 << (tag - 0xd9))))
	case tag == 0xdc, tag == 0xdd:
		return u.list(u.number(2<<(tag-0xdc)), depth)
	case tag == 0xde, tag == 0xdf:
		return u.pairs(u.number(2<<(tag-0xde)), depth)
	default:
		u.failed = true
	}
	return nil
}

func (u *unpacker) list(count uint64, depth int) (list []any) {
	for ; count > 0 && !u.failed; count-- {
		list = append(list, u.value(depth-1))
	}
	return list
}

func (u *unpacker) pairs(count uint64, depth int) map[string]any {
	pairs := map[string]any{}
	for ; count > 0 && !u.failed; count-- {
		key, _ := u.value(depth - 1).(string)
		pairs[key] = u.value(depth - 1)
	}
	return pairs
}
