package activities

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/activity"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// A download that has failed this often is reported rather than awaited.
const downloadAttempts = 4

// ingest brings a data set into the store, unless the starter already has.
func (j *job) ingest(ctx context.Context, in protocol.DatasetRef) (protocol.Ingested, error) {
	info, err := j.ledger.Info(ctx, j.run, in.Dataset)
	if err == nil && info == nil {
		info, err = j.load(ctx, in.Dataset)
	}
	if err != nil {
		return protocol.Ingested{}, err
	}
	return protocol.Ingested{Hash: info.Data.Hash, Own: info.Data.Own(), Progress: protocol.Progress{Notes: j.notes}}, nil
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
		if _, bad := errors.AsType[*dataset.Error](err); !bad && ctx.Err() == nil && activity.GetInfo(ctx).Attempt >= downloadAttempts {
			err = unusable("%v", err)
		}
		return nil, err
	}
	for _, line := range info.Brief() {
		j.note(line)
	}
	if err := j.ledger.SaveTable(ctx, info.Data.Hash, table); err != nil {
		return nil, err
	}
	return info, j.ledger.SaveInfo(ctx, j.run, i, info)
}
