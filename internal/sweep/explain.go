package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Explain says which trials to explain, and how.
type Explain struct {
	Explainers []string `json:"explainers"`
	Budget
	// Local is how many of the explained rows the table of single rows lists.
	Local int `json:"local"`

	// The filters hold canonical values. One that is empty lets every trial through.
	Datasets []string            `json:"datasets,omitempty"`
	Seeds    []string            `json:"seeds,omitempty"`
	Params   map[string][]string `json:"params,omitempty"`
}

// Budget bounds the work on one model.
type Budget struct {
	Rows       int `json:"rows"`
	Background int `json:"background"`
	Coalitions int `json:"coalitions"`
}

// Job is one explainer with its budget.
type Job struct {
	Explainer string `json:"explainer"`
	Budget
}

const mostExplained, mostCoalitions = 1_000_000, 1 << 22

// DefaultExplain holds the default of each count.
var DefaultExplain = Explain{Budget: Budget{Rows: 100, Background: 50, Coalitions: 2048}, Local: 5}

// Selects reports whether a trial of the named data set passes the filters. A
// parameter that does not apply to the trial does not keep it out.
func (e *Explain) Selects(dataset string, t Trial) bool {
	passes := func(filter []string, value string) bool { return len(filter) == 0 || slices.Contains(filter, value) }
	for name, value := range t.Params {
		if !passes(e.Params[name], value) {
			return false
		}
	}
	return passes(e.Datasets, dataset) && passes(e.Seeds, strconv.FormatInt(t.Seed, 10))
}

func (s *Spec) readExplain(study Study, n *node) (err error) {
	if n == nil {
		return nil
	}
	if n.kind != mapping {
		var wanted bool
		if boolean(&wanted)("explain", n) != nil {
			return n.errorf("explain takes true, false, or a mapping such as {explainers: [shap], rows: 100}")
		} else if !wanted {
			return nil
		}
		n = &node{kind: mapping, at: n.at}
	}
	if err := s.Explainable(study); err != nil {
		return n.errorf("%v", err)
	}
	s.Explain, err = s.explainWith(study, n)
	return err
}

// Explainable says why the sweep's trials cannot be explained, if so.
func (s *Spec) Explainable(study Study) error {
	if len(study.Explainers) == 0 {
		return fmt.Errorf("the study %s has no models to explain", study.Name)
	}
	if !s.KeepModels {
		return errors.New("explaining needs the trained models, and this sweep has `keep_models: false`; remove that key and run it again")
	}
	return nil
}

// Flag stands for a key of `explain` on the command line. The key of a parameter's filter is params.NAME.
type Flag struct {
	Name, Key string
	Values    []string
}

// ExplainWith returns the sweep's own `explain`, or the default one, as the flags change it.
func (s *Spec) ExplainWith(study Study, flags []Flag) (*Explain, error) {
	root := &node{kind: mapping}
	for _, f := range flags {
		at := position{file: f.Name}
		word := func(text string) *node { return &node{kind: scalar, at: at, text: text} }
		value := &node{kind: list, at: at}
		for _, text := range f.Values {
			value.items = append(value.items, word(text))
		}
		if len(value.items) == 1 {
			value = value.items[0]
		}
		key, inner, nested := strings.Cut(f.Key, ".")
		if nested {
			value = &node{kind: mapping, at: at, fields: []field{{word(inner), value}}}
		}
		root.fields = append(root.fields, field{word(key), value})
	}
	return s.explainWith(study, root)
}

func (s *Spec) explainWith(study Study, n *node) (*Explain, error) {
	e := *cmp.Or(s.Explain, &DefaultExplain)
	if e.Explainers == nil {
		e.Explainers = study.Explainers[:1]
	}
	e.Params = map[string][]string{}
	if s.Explain != nil {
		maps.Copy(e.Params, s.Explain.Params)
	}
	var seeds []string
	for _, seed := range s.Seeds {
		seeds = append(seeds, strconv.FormatInt(seed, 10))
	}
	params := keys{}
	for _, p := range study.Params {
		params[p.Name] = among(p, s.Values(p.Name), func(v []string) { e.Params[p.Name] = v })
		if s.Axis(p.Name).Distribution != "" { // any value may have been drawn
			params[p.Name] = func(_ string, n *node) (err error) {
				e.Params[p.Name], err = p.values(n)
				return err
			}
		}
	}
	seed := seedParam
	seed.Name = "seed"
	return &e, keys{
		"rows": integer(&e.Rows, 1, mostExplained), "background": integer(&e.Background, 1, mostExplained),
		"coalitions": integer(&e.Coalitions, 2, mostCoalitions), "local": integer(&e.Local, 0, mostExplained),
		"explainers": among(Param{Name: "explainer", Type: table.Text, Choices: study.Explainers}, study.Explainers, func(v []string) { e.Explainers = v }),
		"datasets":   among(Param{Name: "data set", Type: table.Text}, s.DatasetNames(), func(v []string) { e.Datasets = v }),
		"seeds":      among(seed, seeds, func(v []string) { e.Seeds = v }),
		"methods":    params[MethodParam],
		"params":     func(_ string, n *node) error { return params.read(n, "parameter") },
	}.read(n, "explain key")
}

// among returns the setter of a filter, which may name only values that the sweep has.
func among(p Param, swept []string, store func([]string)) setter {
	return func(_ string, n *node) error {
		values, err := p.values(n)
		if err != nil {
			return err
		}
		for _, value := range values {
			if slices.Contains(swept, value) {
				continue
			}
			typed := value
			if p.Type != table.Text || p.Choices != nil { // no slip of the fingers
				typed = ""
			}
			return n.errorf("the sweep has no %s %q %s", p.Name, value, phrase.Hint(typed, swept))
		}
		store(values)
		return nil
	}
}
