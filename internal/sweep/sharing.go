package sweep

import (
	"errors"
	"math"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/table"
)

// normalPriority is stored as none.
const normalPriority = "normal"

var priorities = []string{protocol.LowPriority, normalPriority, protocol.HighPriority}

const (
	mostCPUs    = 4096
	mostGPUs    = 64
	mostRetries = 100
)

// Sharing is how a sweep behaves among others on a cluster. No trial's id covers it.
type Sharing struct {
	Priority string `json:"priority,omitempty"`
	// Resources is what one trial asks for.
	Resources protocol.Resources `json:"resources,omitzero"`
	// Retries is how often a failed trial is run again within its run.
	Retries int `json:"retries,omitempty"`
	// MaxFailures, if set, is the number of failed trials at which the run stops.
	MaxFailures int `json:"max_failures,omitempty"`
	// Webhook names the variable of a worker that has the address to tell of a run's end.
	Webhook string `json:"webhook,omitempty"`
}

// Needs returns what one of the sweep's packs takes of a worker, with the defaults filled in.
func (s *Spec) Needs() protocol.Resources {
	need := s.Resources
	need.CPUs = max(need.CPUs, 1)
	if s.Device != CUDA {
		need.GPUs = 0
	} else if need.GPUs == 0 {
		need.GPUs = 1
	}
	return need
}

// WebhookVariable returns the environment variable that has a webhook's address.
func WebhookVariable(name string) string {
	return "PCSWEEP_WEBHOOK_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

func (s *Sharing) addSharingKeys(k keys) {
	k["priority"] = one(Param{Type: table.Text, Choices: priorities}, func(priority string) {
		if priority != normalPriority {
			s.Priority = priority
		}
	})
	k["retries"] = integer(&s.Retries, 0, mostRetries)
	k["max_failures"] = integer(&s.MaxFailures, 1, MaxTrials)
	k["notify"] = func(_ string, n *node) error {
		return keys{"webhook": checkedText(&s.Webhook, checkWebhook)}.read(n, "notify key")
	}
	k["resources"] = func(_ string, n *node) error {
		return keys{"cpus": integer(&s.Resources.CPUs, 1, mostCPUs), "gpus": s.readGPUs, "memory": s.readMemory}.read(n, "resource")
	}
}

var (
	gpusParam   = Param{Type: table.Float, Max: mostGPUs}
	webhookName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)
)

func (s *Sharing) readGPUs(key string, n *node) error {
	r := &s.Resources
	if err := one(gpusParam, func(text string) { r.GPUs = parseFloat(text) })(key, n); err != nil {
		return err
	}
	if r.GPUs > 1 && r.GPUs != math.Trunc(r.GPUs) || r.GPUs > 0 && r.GPUs < 0.01 {
		return n.errorf("gpus must be a share of one GPU from 0.01 up, such as 0.5, or a whole number of them")
	}
	return nil
}

func (s *Sharing) readMemory(_ string, n *node) error {
	bytes, err := humanize.ParseBytes(n.text)
	if err != nil || bytes < 1<<20 || bytes > 1<<50 {
		return n.errorf("memory must be a size from 1MiB up, such as 8GiB")
	}
	s.Resources.Memory = int64(bytes)
	return nil
}

// checkWebhook does not repeat the text, which may be a secret address.
func checkWebhook(name string) error {
	if !webhookName.MatchString(name) {
		return errors.New("a webhook has a name such as `team`, and no address; set the address as PCSWEEP_WEBHOOK_TEAM where the control pool runs")
	}
	return nil
}

// completeResources lets a share of a GPU imply the device cuda.
func (s *Spec) completeResources(root *node) error {
	if s.Resources.GPUs == 0 {
		return nil
	}
	gpus := root.get("resources").get("gpus")
	switch {
	case s.Command == nil:
		return gpus.errorf("only a command can ask for gpus; the study %s fills a GPU by itself, with `device: cuda`", s.Study)
	case s.Device == CPU:
		return gpus.errorf("gpus does not go with `device: cpu`; leave one of them out")
	}
	s.Device = CUDA
	return nil
}
