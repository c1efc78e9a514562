package views_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
)

// segmentReads counts the requests for parts of segments.
type segmentReads struct {
	artifacts.RangeGetter
	count atomic.Int64
}

func (s *segmentReads) GetRange(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	if strings.HasPrefix(key, artifacts.SegmentsFolder) {
		s.count.Add(1)
	}
	return s.RangeGetter.GetRange(ctx, key, offset, length)
}

func TestMoreLeadersCostAReportNoMoreRequests(t *testing.T) {
	requests := func(methods string) int64 {
		l := lab.New(t, lab.Toy+"seeds: 2\nparams: {epochs: 2, method: ["+methods+"]}").TrainAll()
		store := &segmentReads{RangeGetter: l.Repo.Store.(artifacts.RangeGetter)}
		l.Repo.Store = store
		l.Report()
		return store.count.Load()
	}
	few := requests("pcsinit, pca-nn")
	many := requests("pcsinit, pca-nn, pcsinit-act, raw-mlp, zca-mlp")
	if few == 0 || many != few {
		t.Errorf("two methods took %d requests, and five took %d", few, many)
	}
}
