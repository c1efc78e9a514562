package gp

import "math"

// farthest caps how many units a value may lie from the best, so that its square cannot overflow.
const farthest = 1e100

// warp is an increasing map that makes losses look more like a Gaussian process, mostly by pulling the worst ones in.
// It measures a value from the best in some unit, and takes log(1+v) of that, between zero and two times.
type warp struct {
	best float64
	unit float64 // halved, as the difference of two losses can overflow
	logs int
}

// warps lists the warps worth trying for some finite values, in ascending order. Without zoom, none magnifies the best ones.
func warps(sorted []float64, zoom bool) []warp {
	best := sorted[0]
	var gaps []float64
	for _, v := range sorted {
		if gap := v/2 - best/2; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return []warp{{best, 1, 0}}
	}
	quantile := func(share float64) float64 { return gaps[int(share*float64(len(gaps)-1))] }
	all := []warp{{best, quantile(1), 0}, {best, quantile(1), 1}, {best, quantile(0.75), 1}}
	if !zoom {
		return append(all, warp{best, quantile(0.75), 2})
	}
	return append(all, []warp{{best, quantile(0.5), 1}, {best, quantile(0.25), 1}, {best, quantile(0.1), 1}, {best, quantile(0.25), 2}}...)
}

func (w warp) apply(value float64) float64 {
	v := (value/2 - w.best/2) / w.unit
	v = min(max(v, -farthest), farthest)
	if v < 0 { // the logarithm goes on as a straight line, so that any value has an image
		return v
	}
	for range w.logs {
		v = math.Log1p(v)
	}
	return v
}

// logStretch is the logarithm of how many units a value moves for each one that its image does.
func (w warp) logStretch(image float64) float64 {
	sum := 0.0
	image = max(image, 0)
	for range w.logs {
		sum += image
		image = math.Expm1(image)
	}
	return min(sum, math.Log(farthest))
}
