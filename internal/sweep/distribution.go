package sweep

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/table"
)

// Distribution says how an axis is sampled between its two values.
type Distribution string

// The distributions. An axis with none takes only the values that it lists.
const (
	Uniform    Distribution = "uniform"
	LogUniform Distribution = "log-uniform"
)

func isDistribution(n *node) bool {
	return n.kind == mapping && (n.get("min") != nil || n.get("max") != nil)
}

// read takes a distribution, or whatever values does.
func (a *Axis) read(n *node) (err error) {
	n = n.swept()
	switch {
	case n.kind == list && slices.ContainsFunc(n.items, isDistribution):
		return n.errorf("%s takes one distribution, outside any list", a.Name)
	case !isDistribution(n):
		a.Values, err = a.values(n)
		return err
	case !a.Numeric():
		return n.errorf("%s is not a number, so it takes a value or a list and no distribution", a.Name)
	}
	var log bool
	a.Values = []string{"", ""}
	a.Distribution = Uniform
	limit := a.Param
	limit.Spelling = "" // the program never gets an end as it is written
	limit.Default = nil
	end := func(i int) setter {
		return func(_ string, n *node) (err error) {
			a.Values[i], err = limit.value(n)
			return err
		}
	}
	if err := (keys{"min": end(0), "max": end(1), "log": boolean(&log)}).read(n, "distribution key"); err != nil {
		return err
	}
	switch low, high := parseFloat(a.Values[0]), parseFloat(a.Values[1]); {
	case slices.Contains(a.Values, "") || low >= high:
		return n.errorf("a distribution needs `min`, and a `max` above it")
	case log && low <= 0:
		return n.errorf("a logarithmic distribution needs a `min` above 0")
	case log:
		a.Distribution = LogUniform
	}
	return nil
}

func parseFloat(text string) float64 {
	x, _ := strconv.ParseFloat(text, 64)
	return x
}

// SortedNumbers returns distinct canonical numbers in rising order.
func SortedNumbers(values []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(values), func(x, y string) int { return cmp.Compare(parseFloat(x), parseFloat(y)) }))
}

// possible returns the values that a parameter can have in a trial. Of a
// distribution with too many to list, it returns the ends.
func (s *Spec) possible(name string) (values []string) {
	const most = 10_000
	a := s.Axis(name)
	switch {
	case s.Stopping().Staged() && name == s.Search.Stopping.Length:
		for _, length := range s.Rungs() {
			values = append(values, strconv.Itoa(length))
		}
	case a.Distribution != "" && a.Type == table.Int && parseFloat(a.Values[1])-parseFloat(a.Values[0]) < most:
		for n := int64(parseFloat(a.Values[0])); n <= int64(parseFloat(a.Values[1])); n++ {
			values = append(values, strconv.FormatInt(n, 10))
		}
	}
	return distinct(append(values, s.Values(name)...), func(value string) string { return value })
}
