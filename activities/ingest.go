package activities

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// ingest brings a data set into the store, unless the starter already has.
func (j *job) ingest(ctx context.Context, in protocol.DatasetRef) (protocol.Ingested, error) {
	info, err := j.ledger.Info(ctx, j.run, in.Dataset)
	if err == nil && info == nil {
		info, err = j.load(ctx, in.Dataset)
	}
	if err != nil {
		return protocol.Ingested{}, err
	}
	return protocol.Ingested{Hash: info.Data.Hash, Progress: protocol.Progress{Notes: j.notes}}, nil
}

func (j *job) load(ctx context.Context, i int) (*dataset.Info, error) {
	loader := dataset.Loader{DataDir: j.config.DataDir, CacheDir: j.config.CacheDir}
	source := j.run.Spec.Datasets[i]
	table, info, err := loader.Load(ctx, source, j.run.Spec.Split)
	if err != nil {
		return nil, fmt.Errorf("data set %q: %w", source.Name, err)
	}
	for _, line := range info.Brief() {
		j.note(line)
	}
	if err := j.ledger.SaveTable(ctx, info.Data.Hash, table); err != nil {
		return nil, err
	}
	return info, j.ledger.SaveInfo(ctx, j.run, i, info)
}
