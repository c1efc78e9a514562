package trial

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"iter"
)

// Log is a list of events, in which most outcomes are packed. Its zero value is empty.
type Log struct {
	packer  packer
	entries []logEntry
	// others has the events that are no packed outcomes, by their places in the list.
	others map[int]Event
}

type logEntry struct {
	id BinaryID
	packed
}

// Len counts the events.
func (l *Log) Len() int { return len(l.entries) }

// Bytes estimates the log's memory.
func (l *Log) Bytes() int {
	const perEntry, perOther = 40, 1000
	return perEntry*cap(l.entries) + perOther*len(l.others)
}

// Append adds an event at the end.
func (l *Log) Append(e Event) {
	if e.Finished != nil {
		if id, small, ok := l.packer.pack(e.Finished); ok {
			l.entries = append(l.entries, logEntry{id, small})
			return
		}
	}
	if l.others == nil {
		l.others = map[int]Event{}
	}
	l.others[len(l.entries)] = e
	l.entries = append(l.entries, logEntry{})
}

// All yields the events in order.
func (l *Log) All() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for place, entry := range l.entries {
			e, isOther := l.others[place]
			if !isOther {
				e.Finished = l.packer.unpack(entry.id.String(), entry.packed)
			}
			if !yield(e) {
				return
			}
		}
	}
}

// Encode writes the events as a JSON list.
func (l *Log) Encode(w io.Writer) error {
	list := bufio.NewWriter(w) // which keeps its first error for Flush
	_ = list.WriteByte('[')
	separator := ""
	for e := range l.All() {
		text, err := json.Marshal(e)
		if err != nil {
			return err
		}
		_, _ = list.WriteString(separator)
		_, _ = list.Write(text)
		separator = ","
	}
	_ = list.WriteByte(']')
	return list.Flush()
}

// DecodeLog reads a JSON list of events. It never holds more than one of them unpacked.
func DecodeLog(list io.Reader) (Log, error) {
	var l Log
	decoder := json.NewDecoder(list)
	if _, err := decoder.Token(); err != nil { // the opening bracket, or null for no events
		return l, err
	}
	for decoder.More() {
		var e Event
		if err := decoder.Decode(&e); err != nil {
			return l, err
		}
		l.Append(e)
	}
	// More also stops at an error.
	if _, err := decoder.Token(); err != nil && (!errors.Is(err, io.EOF) || l.Len() > 0) {
		return l, err
	}
	return l, nil
}
