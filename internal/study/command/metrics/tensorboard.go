package metrics

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// scalar is one number of an event file.
type scalar struct {
	tag   string
	step  int64
	value float64
}

// readEvents returns a line for each step. The step numbers the line, unless the program logs an epoch.
func readEvents(files []string) ([]Line, error) {
	byFolder := map[string][]scalar{}
	for _, file := range files {
		scalars, err := readScalars(file)
		if err != nil {
			return nil, err
		}
		byFolder[filepath.Dir(file)] = append(byFolder[filepath.Dir(file)], scalars...)
	}
	steps := map[int64]Line{}
	hasEpochs := false
	for _, s := range nameApart(byFolder) {
		if steps[s.step].numbers == nil {
			steps[s.step] = newLine()
		}
		steps[s.step].numbers[s.tag] = s.value
		hasEpochs = hasEpochs || s.tag == epochKey
	}
	counter := epochKey
	if hasEpochs {
		counter = "step"
	}
	var lines []Line
	for _, step := range slices.Sorted(maps.Keys(steps)) {
		steps[step].numbers[counter] = float64(step)
		lines = append(lines, steps[step])
	}
	return lines, nil
}

// nameApart puts its folder's name before a tag that several folders have, as Keras's train and validation do.
// A folder that has the others within it keeps its tags as they are.
func nameApart(byFolder map[string][]scalar) (all []scalar) {
	folders := slices.Sorted(maps.Keys(byFolder))
	foldersOf := map[string][]string{}
	for _, folder := range folders {
		for _, s := range byFolder[folder] {
			if !slices.Contains(foldersOf[s.tag], folder) {
				foldersOf[s.tag] = append(foldersOf[s.tag], folder)
			}
		}
	}
	for _, folder := range folders {
		for _, s := range byFolder[folder] {
			others := foldersOf[s.tag]
			last := others[len(others)-1]
			if len(others) > 1 && (folder != others[0] || !strings.HasPrefix(last, folder+string(filepath.Separator))) {
				s.tag = filepath.Base(folder) + "/" + s.tag
			}
			all = append(all, s)
		}
	}
	return all
}

// readScalars reads records: a length, its checksum, an event, and its checksum. The last may be unfinished.
func readScalars(file string) (scalars []scalar, err error) {
	const lengthBytes, checksumBytes, largestOfScalars = 8, 4, 1 << 20
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := bufio.NewReader(f)
	for {
		var head [lengthBytes + checksumBytes]byte
		if _, err := io.ReadFull(r, head[:]); err != nil {
			return scalars, unlessAtEnd(err)
		}
		length := int64(min(binary.LittleEndian.Uint64(head[:]), 1<<40))
		if length > largestOfScalars { // such as an image
			_, err = io.CopyN(io.Discard, r, length+checksumBytes)
		} else {
			record := make([]byte, length+checksumBytes)
			if _, err = io.ReadFull(r, record); err == nil {
				scalars = append(scalars, scalarsOf(record[:length])...)
			}
		}
		if err != nil {
			return scalars, unlessAtEnd(err)
		}
	}
}

func unlessAtEnd(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// The numbers of the fields, in TensorFlow's event.proto, summary.proto and tensor.proto.
const (
	eventStep, eventSummary            = 2, 5
	summaryValue                       = 1
	valueTag, valueSimple, valueTensor = 1, 2, 8
	tensorType, tensorContent          = 1, 4
	tensorFloats, tensorDoubles        = 5, 6
	floatType, doubleType              = 1, 2
)

func scalarsOf(event []byte) (scalars []scalar) {
	fields := decode(event)
	step, _ := protowire.ConsumeVarint(fields.last(eventStep))
	for _, encoded := range decode(fields.last(eventSummary))[summaryValue] {
		value := decode(encoded)
		if x, isScalar := numberOf(value); isScalar {
			scalars = append(scalars, scalar{string(value.last(valueTag)), int64(step), x})
		}
	}
	return scalars
}

func numberOf(value message) (x float64, isScalar bool) {
	tensor := decode(value.last(valueTensor))
	kind, _ := protowire.ConsumeVarint(tensor.last(tensorType))
	bits := slices.Concat(value.last(valueSimple), tensor.last(tensorContent), tensor.last(tensorFloats), tensor.last(tensorDoubles))
	switch {
	case len(bits) == 4 && (kind == floatType || value[valueSimple] != nil):
		// By way of its shortest digits, 0.2 stays 0.2.
		digits := strconv.FormatFloat(float64(math.Float32frombits(binary.LittleEndian.Uint32(bits))), 'g', -1, 32)
		x, _ = strconv.ParseFloat(digits, 64)
		return x, true
	case len(bits) == 8 && kind == doubleType:
		return math.Float64frombits(binary.LittleEndian.Uint64(bits)), true
	}
	return 0, false
}

// message has the bytes of each field of a protocol buffer, by number.
type message map[protowire.Number][][]byte

// decode stops at the first field that is damaged.
func decode(encoded []byte) message {
	m := message{}
	for len(encoded) > 0 {
		number, kind, size := protowire.ConsumeField(encoded)
		if size < 0 {
			break
		}
		_, _, tagSize := protowire.ConsumeTag(encoded)
		value := encoded[tagSize:size]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		m[number] = append(m[number], value)
		encoded = encoded[size:]
	}
	return m
}

func (m message) last(number protowire.Number) []byte {
	if values := m[number]; values != nil {
		return values[len(values)-1]
	}
	return nil
}
