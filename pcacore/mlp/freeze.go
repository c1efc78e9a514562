package mlp

// The training loss is on a plateau after this many epochs without a new best
// by this factor.
const (
	patience    = 10
	improvement = 0.99
)

type plateau struct {
	best        float64
	seen, stale int
}

func (p *plateau) observe(loss float64) {
	if p.seen == 0 || loss < improvement*p.best {
		p.best, p.stale = loss, 0
	} else {
		p.stale++
	}
	p.seen++
}

func (p *plateau) reached() bool { return p.stale >= patience }
