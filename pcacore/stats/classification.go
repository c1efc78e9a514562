package stats

import (
	"cmp"
	"math"
	"slices"
)

// The functions here score a classifier. Labels count from 0, probabilities is
// rows × classes, and the predicted class is the first with the largest
// probability. A score is NaN without rows, or if a probability is NaN.

// CalibrationBins is the number of equal bins of confidence in CalibrationError.
const CalibrationBins = 15

// ROCPoint holds the rates of false and true positives at one threshold.
type ROCPoint struct{ False, True float64 }

// ROC returns the curve of one class against the rest, from (0, 0) to (1, 1), with a point
// for each distinct probability. It is nil unless there are rows both in and outside the class.
func ROC(labels []int32, probabilities []float32, classes, class int) []ROCPoint {
	type scored struct {
		score    float32
		positive bool
	}
	rows := make([]scored, len(labels))
	positives := 0
	for i, label := range labels {
		rows[i] = scored{probabilities[i*classes+class], int(label) == class}
		if rows[i].positive {
			positives++
		}
	}
	if positives == 0 || positives == len(rows) {
		return nil
	}
	slices.SortFunc(rows, func(a, b scored) int { return cmp.Compare(b.score, a.score) })

	curve := []ROCPoint{{0, 0}}
	hits := 0
	for i, row := range rows {
		if row.positive {
			hits++
		}
		if i+1 == len(rows) || rows[i+1].score != row.score {
			curve = append(curve, ROCPoint{float64(i+1-hits) / float64(len(rows)-positives), float64(hits) / float64(positives)})
		}
	}
	return curve
}

// AUC is the area under the ROC curve: that of class 1 if there are two classes, and else the
// unweighted mean of each class against the rest. Ties count half. Classes without rows
// are left out, and it is NaN if all rows have one class.
func AUC(labels []int32, probabilities []float32, classes int) float64 {
	if !canScore(labels, probabilities) {
		return math.NaN()
	}
	var sum, curves float64
	for class := firstScored(classes); class < classes; class++ {
		curve := ROC(labels, probabilities, classes, class)
		for i := 1; i < len(curve); i++ {
			sum += (curve[i].False - curve[i-1].False) * (curve[i].True + curve[i-1].True) / 2
		}
		if curve != nil {
			curves++
		}
	}
	return sum / curves
}

// F1 is the harmonic mean of precision and recall: that of class 1 if there are two classes, and
// else the unweighted mean over the classes that occur or are predicted. It is 0 if class 1 of two does neither.
func F1(labels []int32, probabilities []float32, classes int) float64 {
	if !canScore(labels, probabilities) {
		return math.NaN()
	}
	hits := make([]int, classes)
	mentions := make([]int, classes) // as the label, plus as the prediction
	for i, label := range labels {
		predicted := firstLargest(probabilities[i*classes:][:classes])
		mentions[label]++
		mentions[predicted]++
		if predicted == int(label) {
			hits[label]++
		}
	}
	var sum, counted float64
	for class := firstScored(classes); class < classes; class++ {
		if mentions[class] > 0 {
			sum += 2 * float64(hits[class]) / float64(mentions[class])
			counted++
		}
	}
	return sum / max(counted, 1)
}

// ConfidenceBin sums over the rows whose largest probability lies in one range.
type ConfidenceBin struct {
	Rows, Correct int
	Confidence    float64
}

// ConfidenceBins sorts the rows by their largest probability. Bin i holds those in (i/15, (i+1)/15].
func ConfidenceBins(labels []int32, probabilities []float32, classes int) (bins [CalibrationBins]ConfidenceBin) {
	if !canScore(labels, probabilities) {
		return bins
	}
	for i, label := range labels {
		row := probabilities[i*classes:][:classes]
		predicted := firstLargest(row)
		confidence := float64(row[predicted])
		index := int(math.Ceil(confidence*CalibrationBins)) - 1
		bin := &bins[min(max(index, 0), CalibrationBins-1)]
		bin.Rows++
		bin.Confidence += confidence
		if predicted == int(label) {
			bin.Correct++
		}
	}
	return bins
}

// CalibrationError is the expected calibration error of the predicted class: the gap between
// accuracy and mean confidence in each of the ConfidenceBins, weighted by the bin's rows.
func CalibrationError(labels []int32, probabilities []float32, classes int) float64 {
	if !canScore(labels, probabilities) {
		return math.NaN()
	}
	var gaps float64
	for _, bin := range ConfidenceBins(labels, probabilities, classes) {
		gaps += math.Abs(float64(bin.Correct) - bin.Confidence)
	}
	return gaps / float64(len(labels))
}

// firstScored skips class 0 of two, which is the negative one.
func firstScored(classes int) int {
	if classes == 2 {
		return 1
	}
	return 0
}

func canScore(labels []int32, probabilities []float32) bool {
	return len(labels) > 0 && !slices.ContainsFunc(probabilities, func(p float32) bool { return math.IsNaN(float64(p)) })
}
