package sweep

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/table"
)

// values reads a value, a range, or a list of those. Repeats collapse.
func (p Param) values(n *node) ([]string, error) {
	if n.kind == null && !n.isNullWord() || n.kind == list && len(n.items) == 0 {
		return nil, n.errorf("%s has no value; give one, or remove the key", p.Name)
	}
	var all []string
	for _, item := range n.each() {
		if item.kind != mapping {
			value, err := p.value(item)
			if err != nil {
				return nil, err
			}
			all = append(all, value)
			continue
		}
		steps, err := p.span(item, MaxTrials-len(all))
		if err != nil {
			return nil, err
		}
		all = append(all, steps...)
	}
	return distinct(all, func(value string) string { return value }), nil
}

// distinct keeps the first item with each key.
func distinct[T any](items []T, key func(T) string) []T {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[key(item)]
		seen[key(item)] = true
		return repeated
	})
}

// numberRange is exact in decimal, so that 0.1 + 2 × 0.1 is 0.3.
type numberRange struct {
	from, to, step *big.Rat
	count          int
	log            bool
}

func (p Param) span(n *node, most int) ([]string, error) {
	if !p.Numeric() {
		return nil, n.errorf("%s is not a number, so it takes a value or a list and no range", p.Name)
	}
	r, err := p.readRange(n, most)
	if err != nil {
		return nil, err
	}
	asWhole := n.inferType() == table.Int
	values := make([]string, r.count)
	for i := range values {
		x := r.at(i)
		if p.Type == table.Int && r.step == nil {
			x = math.Round(x)
		}
		if values[i], err = p.number(x); err != nil {
			return nil, n.errorf("%v", err)
		}
		values[i] = p.spell(values[i], asWhole)
	}
	return values, nil
}

var anyNumber = Param{Type: table.Float, Min: -math.MaxFloat64, Max: math.MaxFloat64}

func (p Param) readRange(n *node, most int) (r numberRange, err error) {
	exact := func(into **big.Rat) setter {
		return one(anyNumber, func(s string) { *into, _ = new(big.Rat).SetString(s) })
	}
	err = keys{
		"from": exact(&r.from), "to": exact(&r.to), "step": exact(&r.step),
		"count": integer(&r.count, 2, MaxTrials), "log": boolean(&r.log),
	}.read(n, "range key")
	if r.step == nil && r.count == 0 && p.Type == table.Int {
		r.step = big.NewRat(1, 1)
	}
	switch {
	case err != nil:
		return r, err
	case r.from == nil || r.to == nil || (r.step == nil) == (r.count == 0):
		return r, n.errorf("a range needs `from`, `to`, and either `step` or `count`")
	case r.log && (r.step != nil || r.from.Sign() <= 0 || r.to.Sign() <= 0):
		return r, n.errorf("a logarithmic range needs `count`, and both ends above 0")
	}
	size := big.NewInt(int64(r.count))
	if r.step != nil {
		steps := new(big.Rat).Sub(r.to, r.from)
		if r.step.Sign() == 0 || steps.Quo(steps, r.step).Sign() < 0 {
			return r, n.errorf("this step never leads from `from` to `to`; give a `step` above 0 to go up, or below 0 to go down")
		}
		size.Quo(steps.Num(), steps.Denom()).Add(size, big.NewInt(1))
	}
	if size.Cmp(big.NewInt(int64(most))) > 0 {
		return r, n.errorf("%s has more than %d values, the most trials that a sweep may have", p.Name, MaxTrials)
	}
	r.count = int(size.Int64())
	return r, nil
}

func (r numberRange) at(i int) float64 {
	if r.log && i > 0 && i < r.count-1 {
		from, _ := r.from.Float64()
		to, _ := r.to.Float64()
		x := math.Exp(math.Log(from) + (math.Log(to)-math.Log(from))*float64(i)/float64(r.count-1))
		// Rounding gives 0.01 where it is meant, and the same ids on every processor.
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 10, 64), 64)
		return x
	}
	offset := big.NewRat(int64(i), 1)
	if r.step != nil {
		offset.Mul(offset, r.step)
	} else {
		offset.Mul(big.NewRat(int64(i), int64(r.count-1)), new(big.Rat).Sub(r.to, r.from))
	}
	x, _ := offset.Add(offset, r.from).Float64()
	return x
}
