package repo

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Workspace is the store as the trials of one pack see it. What they save is uploaded
// in the background, and is certain to be stored only once Wait has returned.
// It is safe for concurrent use.
type Workspace struct {
	*Records
	// Worker names where the trials run.
	Worker string
	// Cores returns how many cores a trial may use at this moment.
	Cores func() int

	writer     *segment.Writer
	background *background

	mu      sync.Mutex
	uploads []*segment.Upload
	// cleanUps wait for the uploads, since they delete what a lost result would need again.
	cleanUps []func(context.Context) error
}

// NewWriter returns a writer of a run's segments on the data with a hash. Packs share it.
func (l *Repo) NewWriter(run *Run, dataHash string) *segment.Writer {
	return segment.NewWriter(l.Partition(PartitionID(run.Spec.Study, dataHash)), run.ID)
}

// Workspace opens a workspace on the data with a hash. Those with the same label
// share one listing of the index, and one without a label has a fresh one.
func (l *Repo) Workspace(ctx context.Context, run *Run, dataHash, label string, writer *segment.Writer) (*Workspace, error) {
	records := l.unlisted(run, dataHash)
	shared := l.Cache
	if label == "" {
		shared = nil
	}
	var err error
	records.listing, err = cache.Get(shared, "listing "+run.ID+" "+label, func() (*listing, int, error) {
		found, err := records.list(ctx)
		return found, 0, err
	})
	return &Workspace{Records: records, Cores: func() int { return 1 }, writer: writer, background: newBackground()}, err
}

// save puts bundles into one segment, so that they are stored together or not at all.
func (w *Workspace) save(ctx context.Context, bundles map[segment.Key]artifacts.Bundle) error {
	var records []segment.Record
	for key, b := range bundles {
		record, err := segment.Encode(key, b)
		if err != nil {
			return err
		}
		records = append(records, record)
	}
	upload := w.writer.Add(ctx, records...)
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.uploads, upload) {
		w.uploads = append(w.uploads, upload)
	}
	for _, earlier := range w.uploads {
		if err := earlier.Err(); err != nil { // there is no use in computing more
			return err
		}
	}
	return nil
}

// Save stores a trial's result or failure, with its model if it has one and the run keeps it.
func (w *Workspace) Save(ctx context.Context, id string, result *trial.Result, model artifacts.Bundle) error {
	result.Run = w.Run.ID
	b := encodeResult(result)
	if result.Status.BelongsToRun() {
		b[trialField] = id
		return w.save(ctx, map[segment.Key]artifacts.Bundle{w.Run.failureKey(id): b})
	}
	bundles := map[segment.Key]artifacts.Bundle{segment.Result.Key(id): b}
	if model != nil && w.Run.Spec.KeepModels {
		bundles[segment.Model.Key(id)] = model
	}
	return w.save(ctx, bundles)
}

// CleanUp has Wait call do, once all that was saved is in the store.
func (w *Workspace) CleanUp(do func(context.Context) error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cleanUps = append(w.cleanUps, do)
}

// Flush starts the upload of all that has been saved, by any workspace with this writer.
func (w *Workspace) Flush(ctx context.Context) { w.writer.Flush(ctx) }

// Wait returns once all that was saved is in the store, and names the segments that have it.
// Nothing may be saved meanwhile. A cancellation only hastens the uploads.
func (w *Workspace) Wait(ctx context.Context) (segments []string, err error) {
	stop := context.AfterFunc(ctx, func() { w.Flush(ctx) })
	defer stop()
	for _, upload := range w.uploads {
		<-upload.Done()
		err = cmp.Or(err, upload.Err())
		segments = append(segments, string(upload.Name))
	}
	err = cmp.Or(err, w.background.wait())
	if err != nil {
		return nil, err
	}
	cleanUps := w.cleanUps
	w.cleanUps = nil
	return segments, parallel.Each(len(cleanUps), func(i int) error { return cleanUps[i](context.WithoutCancel(ctx)) })
}
