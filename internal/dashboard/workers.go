package dashboard

import (
	"context"
	"maps"
	"slices"
)

type fleet struct {
	Pools   []pool     `json:"pools"`
	Workers []Worker   `json:"workers"`
	Runs    []runState `json:"runs" doc:"Those that have not ended, each with its running trials and the pools that it waits for"`
}

type pool struct {
	Name    string `json:"name"`
	Workers int    `json:"workers" doc:"Those that are ready"`
	Busy    int    `json:"busy_slots"`
	Slots   int    `json:"slots"`
}

func (s *Server) workers(ctx context.Context, _ *struct{}) (f fleet, err error) {
	f.Workers, err = s.Cluster.Workers(ctx)
	if err != nil {
		return f, err
	}
	runs, err := s.sweeps(ctx, &sweepsRequest{})
	f.Runs = slices.DeleteFunc(runs, runState.over)

	pools := map[string]pool{}
	for _, run := range f.Runs {
		for _, name := range run.Unserved {
			pools[name] = pool{Name: name}
		}
	}
	for _, w := range f.Workers {
		for _, name := range w.Pools {
			p := pools[name]
			p.Name = name
			if w.State == "ready" {
				p.Workers++
				p.Busy += w.Busy
				p.Slots += w.Slots
			}
			pools[name] = p
		}
	}
	for _, name := range slices.Sorted(maps.Keys(pools)) {
		f.Pools = append(f.Pools, pools[name])
	}
	return f, err
}
