package sweep

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Data identifies a parsed table, or a generator.
type Data struct {
	Hash string `json:"hash"`
	// OwnTest is set when the table brings its test rows.
	OwnTest bool `json:"own_test,omitempty"`
	Variant
}

// Trial is everything that determines one result.
type Trial struct {
	ID     string `json:"id"`
	Data   string `json:"data"`
	Split  Split  `json:"split"`
	Seed   int64  `json:"seed"`
	Params Config `json:"params"`
	// Earlier has the parameters of the shorter trials that it goes on from, in order, where those bear on its result.
	Earlier []Config `json:"earlier,omitempty"`
}

// splitOf returns the split that takes effect on the data.
func (s *Spec) splitOf(data Data) Split {
	if data.Kind != Tabular {
		return Split{}
	}
	split := s.Split
	if data.OwnTest {
		split.Test = 0
	}
	return split
}

// TrialsOf returns a configuration's trials, one for each seed.
func (s *Spec) TrialsOf(data Data, c Config) []Trial { return s.TrialsAt(data, c, s.Seeds) }

// TrialsAt returns a configuration's trials with some seeds.
func (s *Spec) TrialsAt(data Data, c Config, seeds []int64) []Trial {
	split := s.splitOf(data)
	params := s.describe(c)
	trials := make([]Trial, len(seeds))
	for i, seed := range seeds {
		trials[i] = Trial{ID: s.id(data.Hash, split, params+s.code(c, seed), seed), Data: data.Hash, Split: split, Seed: seed, Params: c}
	}
	return trials
}

// TrialOf returns a configuration's trial with any seed.
func (s *Spec) TrialOf(data Data, c Config, seed int64) Trial {
	return s.trial(data.Hash, s.splitOf(data), c, seed)
}

func (s *Spec) trial(data string, split Split, c Config, seed int64) Trial {
	id := s.id(data, split, s.describe(c)+s.code(c, seed), seed)
	return Trial{ID: id, Data: data, Split: split, Seed: seed, Params: c}
}

// Lineage names the trials that differ from t only in the parameter that sets their length.
// One with a history of its own is alone in its lineage.
func (s *Spec) Lineage(t Trial, length string) string {
	if t.Earlier != nil {
		return Digest("lineage", t.ID)
	}
	params := maps.Clone(t.Params)
	delete(params, length)
	return Digest("lineage", s.id(t.Data, t.Split, s.describe(params)+s.code(t.Params, t.Seed), t.Seed))
}

func (s *Spec) id(data string, split Split, params string, seed int64) string {
	return Digest("trial", s.Study, strconv.Itoa(s.Numerics), data, split.String(), params, strconv.FormatInt(seed, 10), s.Device)
}

// ConfigID names a configuration of a named data set, alike in every run.
func (s *Spec) ConfigID(dataset string, c Config) string {
	return Digest("config", s.Study, dataset, s.describe(c))[:16]
}

// describe leaves out defaults, so that a parameter added later changes no id
// until someone sets it.
func (s *Spec) describe(c Config) string {
	var parts []string
	for _, a := range s.Axes {
		if value, applies := c[a.Name]; applies && !a.unnamed(c) {
			parts = append(parts, a.Name+"="+strconv.Quote(value))
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

// String is the split's part of an id.
func (s Split) String() string {
	if s.Fixed {
		return s.Shares() + " seed=" + strconv.FormatInt(s.Seed, 10)
	}
	return s.Shares()
}

// Shares is String without any seed.
func (s Split) Shares() string {
	switch {
	case s.All:
		return "all rows"
	case s.Folds > 0:
		return "folds=" + strconv.Itoa(s.Folds) + " validation=" + formatFloat(s.Validation)
	}
	return "test=" + formatFloat(s.Test) + " validation=" + formatFloat(s.Validation)
}

// Digest returns 128 bits of the SHA-256 of a list of texts, in hexadecimal.
func Digest(parts ...string) string {
	text := make([]byte, 0, 512) // a large grid hashes a million ids
	for _, part := range parts {
		text = strconv.AppendInt(text, int64(len(part)), 10)
		text = append(text, ':')
		text = append(text, part...)
		text = append(text, '\n')
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}
