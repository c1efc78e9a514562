package activities

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/executor"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// ingest brings a data set into the store, unless the starter already has.
func (j *job) ingest(ctx context.Context, in protocol.DatasetRef) (protocol.Ingested, error) {
	info, err := j.repo.Info(ctx, j.run, in.Dataset)
	if err == nil && info == nil {
		info, err = j.load(ctx, in.Dataset)
	}
	if err != nil {
		return protocol.Ingested{}, err
	}
	out := protocol.Ingested{Hash: info.Data.Hash, Own: info.Data.Own(), Progress: protocol.Progress{Notes: j.allNotes()}}
	if in.Request > 0 { // only explanations come back to a run
		out.Chunk, err = j.repo.Chunks(ctx, j.run, in.Dataset)
	}
	return out, err
}

func (j *job) load(ctx context.Context, i int) (*dataset.Info, error) {
	loader := dataset.Loader{DataDir: j.config.DataDir, CacheDir: j.config.CacheDir, Memory: j.config.Memory}
	if j.config.LocalFiles {
		loader.Base = j.run.Base
	}
	source := j.run.Spec.Datasets[i]
	table, info, err := loader.Load(ctx, source, j.run.Spec.Split)
	if err != nil {
		err = fmt.Errorf("data set %q: %w", source.Name, err)
		if isBadData(err) { // another worker may have the file, or the memory for it
			err = &executor.Refusal{Cause: err}
		}
		return nil, err
	}
	for _, line := range info.Brief() {
		j.note(line)
	}
	if err := j.repo.SaveTable(ctx, info.Data.Hash, table); err != nil {
		return nil, err
	}
	return info, j.repo.SaveInfo(ctx, j.run, i, info)
}
