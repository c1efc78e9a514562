package metrics

import "slices"

func (l Line) numbered() bool {
	_, has := l.numbers[epochKey]
	return has
}

// Continued joins the lines of earlier attempts to the next one's, which replace the epochs that they repeat.
func Continued(earlier, next []Line) []Line {
	if first := slices.IndexFunc(next, Line.numbered); first >= 0 {
		repeated := func(l Line) bool { return l.numbered() && l.numbers[epochKey] >= next[first].numbers[epochKey] }
		if from := slices.IndexFunc(earlier, repeated); from >= 0 {
			earlier = earlier[:from]
		}
	}
	return slices.Concat(earlier, next)
}

// Checkpointed returns the lines to keep with a checkpoint, given how much of the content
// there was when the folder last changed. The program will write later ones again.
// Numbered lines can all be kept, since Continued mends what is repeated.
func Checkpointed(content []byte, settled int) []Line {
	all := Parse(WholeLines(content))
	end := len(all)
	for end > 0 && !all[end-1].numbered() {
		end--
	}
	if end == 0 || slices.ContainsFunc(all[:end], func(l Line) bool { return !l.numbered() }) {
		end = max(end, len(Parse(WholeLines(content[:min(settled, len(content))]))))
	}
	return all[:end]
}
