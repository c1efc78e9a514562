package protocol

// Resources is an amount of a worker.
type Resources struct {
	CPUs int `json:"cpus,omitempty"`
	// GPUs is a share of one device, or a whole number of them.
	GPUs   float64 `json:"gpus,omitempty"`
	Memory int64   `json:"memory_bytes,omitempty"`
}

// Holds returns how many of what a trial needs fit into r.
func (r Resources) Holds(need Resources) int {
	count := r.CPUs / max(need.CPUs, 1)
	if need.Memory > 0 {
		count = min(count, int(r.Memory/need.Memory))
	}
	switch {
	case need.GPUs > 0 && r.GPUs < 1:
		count = min(count, int(r.GPUs/need.GPUs))
	case need.GPUs >= 1:
		count = min(count, int(r.GPUs/need.GPUs))
	case need.GPUs > 0: // no share lies across two devices
		count = min(count, int(r.GPUs)*int(1/need.GPUs))
	}
	return count
}
