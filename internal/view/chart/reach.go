package chart

// Reach widens the horizontal axis to x, where nothing is drawn.
func (ch *Chart) Reach(x float64) { ch.X.include(x) }
