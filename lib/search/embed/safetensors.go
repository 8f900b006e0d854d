package embed

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"os"
	"slices"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// A tensorFile is a mapped safetensors file: the length of a JSON header in
// eight bytes, that header, and the data.
type tensorFile struct {
	mapped mmap.MMap
	header map[string]tensorInfo
	data   []byte
	sum    hash.Hash // of the tensors that were read
	err    error     // the first that a read met
}

type tensorInfo struct {
	Type    string    `json:"dtype"`
	Shape   []int     `json:"shape"`
	Offsets [2]uint64 `json:"data_offsets"`
}

var errNotTensors = errors.New("model.safetensors is not a safetensors file (a clone without Git LFS has only a pointer to it)")

func openTensors(path string, sum hash.Hash) (*tensorFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var size uint64
	if binary.Read(file, binary.LittleEndian, &size) != nil {
		return nil, errNotTensors
	}
	f := &tensorFile{sum: sum}
	if f.mapped, err = mmap.Map(file, mmap.RDONLY, 0); err != nil {
		return nil, fmt.Errorf("mapping model.safetensors: %w", err)
	}
	if rest := f.mapped[8:]; size > uint64(len(rest)) || json.Unmarshal(rest[:size], &f.header) != nil {
		f.err = errNotTensors
	} else {
		f.data = rest[size:]
	}
	return f, nil
}

// tensor returns a float32 tensor without copying it, or nil after setting f.err.
func (f *tensorFile) tensor(name string, shape ...int) []float32 {
	count := 1
	for _, n := range shape {
		count *= n
	}
	info := f.header[name]
	start, end := info.Offsets[0], info.Offsets[1]
	switch {
	case info.Type != "F32" || !slices.Equal(info.Shape, shape) || start > end || end-start != uint64(4*count):
		f.err = cmp.Or(f.err, fmt.Errorf("model.safetensors has no float32 tensor %s of shape %v", name, shape))
	case end > uint64(len(f.data)):
		f.err = cmp.Or(f.err, errors.New("model.safetensors is cut short"))
	default:
		f.sum.Write(f.data[start:end])
		return unsafe.Slice((*float32)(unsafe.Pointer(&f.data[start])), count)
	}
	return nil
}
