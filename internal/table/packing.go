package table

import (
	"encoding/binary"
	"errors"
	"io"
)

// These decoders are told how many values to give, where the Parquet library's
// would give as many as the data asks for.

type integer interface{ byte | int32 | int64 }

// unpack fills dst with values of up to 64 bits each, the lowest bits first.
func unpack[T integer](dst []T, data []byte, width int) error {
	if (len(dst)*width+7)/8 > len(data) {
		return io.ErrUnexpectedEOF
	}
	mask, i, bit := uint64(1)<<width-1, 0, uint(0)
	// Nearly always, one load of eight bytes has all of a value.
	for fits := width <= 56 || width == 64; fits && i < len(dst) && bit/8+8 <= uint(len(data)); i++ {
		dst[i] = T(binary.LittleEndian.Uint64(data[bit/8:bit/8+8]) >> (bit % 8) & mask)
		bit += uint(width)
	}
	for ; i < len(dst); i++ {
		var word [9]byte
		copy(word[:], data[bit/8:])
		dst[i] = T((binary.LittleEndian.Uint64(word[:])>>(bit%8) | uint64(word[8])<<(64-bit%8)) & mask)
		bit += uint(width)
	}
	return nil
}

// decodeRuns decodes n values from runs, each either packed or one value repeated.
func decodeRuns[T integer](dst []T, data []byte, width, n int) ([]T, error) {
	dst = resized(dst, n)
	for rest := dst; len(rest) > 0; {
		header, size := binary.Uvarint(data)
		if size <= 0 {
			return nil, io.ErrUnexpectedEOF
		}
		data = data[size:]
		count := int(min(header>>1, uint64(len(rest))))
		var err error
		if isPacked := header&1 == 1; isPacked { // It counts in eights.
			size, count = count*width, min(8*count, len(rest))
			err = unpack(rest[:count], data, width)
		} else {
			size = (width + 7) / 8
			err = unpack(rest[:min(count, 1)], data, width)
			for filled := 1; filled < count; filled *= 2 {
				copy(rest[filled:count], rest[:filled])
			}
		}
		if err != nil {
			return nil, err
		}
		rest, data = rest[count:], data[min(size, len(data)):]
	}
	return dst, nil
}

var errDeltas = errors.New("differences are badly packed")

// decodeDeltas decodes n values, at least one, from their differences, and
// returns the data after them. Of 32-bit values only the low half is right.
func decodeDeltas(dst []int64, data []byte, n int) ([]int64, []byte, error) {
	const longestBlock = 1 << 20
	whole := true
	unsigned := func() uint64 {
		v, size := binary.Uvarint(data)
		whole, data = whole && size > 0, data[max(size, 0):]
		return v
	}
	signed := func() int64 {
		v := unsigned()
		return int64(v>>1) ^ -int64(v&1)
	}
	block, parts, total, last := unsigned(), unsigned(), unsigned(), signed()
	if !whole || total != uint64(n) || block > longestBlock || parts == 0 || parts > block || block/parts%8 != 0 {
		return nil, nil, errDeltas
	}
	dst, perPart := resized(dst, n), int(block/parts)
	dst[0] = last
	for rest := dst[1:]; len(rest) > 0; {
		least := signed()
		if !whole || parts > uint64(len(data)) {
			return nil, nil, errDeltas
		}
		widths := data[:parts]
		for data = data[parts:]; len(widths) > 0 && len(rest) > 0; widths = widths[1:] {
			part, width := rest[:min(perPart, len(rest))], int(widths[0])
			if width > 64 || unpack(part, data, width) != nil {
				return nil, nil, errDeltas
			}
			for i, delta := range part {
				last += least + delta
				part[i] = last
			}
			rest, data = rest[len(part):], data[min(perPart*width/8, len(data)):]
		}
	}
	return dst, data, nil
}

// joinStreams undoes the split of values into a stream for each of their bytes.
func joinStreams(data []byte, width int) []byte {
	n := len(data) / width
	joined := make([]byte, n*width)
	for i := range joined {
		joined[i] = data[i%width*n+i/width]
	}
	return joined
}
