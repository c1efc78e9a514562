// Package doctor checks a set-up, and says what to change.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/worker"
)

const timeout = 30 * time.Second

// The results of a check. Sweeps run despite a warning.
const (
	ok      = "ok"
	warning = "warning"
	failed  = "failed"
)

// Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	Result string `json:"result"`
	Detail string `json:"detail"`
	Advice string `json:"advice,omitempty"`
}

// Exam collects findings.
type Exam struct{ Findings []Finding }

// Pass adds a check that found nothing wrong.
func (e *Exam) Pass(check, detail string) {
	e.Findings = append(e.Findings, Finding{check, ok, detail, ""})
}

// Warn adds a check that found something which does not stop sweeps.
func (e *Exam) Warn(check, detail, advice string) {
	e.Findings = append(e.Findings, Finding{check, warning, detail, advice})
}

// Fail adds a check that failed. The advice is empty where the error has its own.
func (e *Exam) Fail(check string, cause error, advice string) {
	e.Findings = append(e.Findings, Finding{check, failed, cause.Error(), advice})
}

// Failed counts the checks that failed.
func (e *Exam) Failed() (count int) {
	for _, f := range e.Findings {
		if f.Result == failed {
			count++
		}
	}
	return count
}

// Store makes each kind of request that a sweep needs.
func (e *Exam) Store(ctx context.Context, r *repo.Repo) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := r.StoredID(ctx)
	if err == nil {
		err = artifacts.Probe(ctx, r.Store)
	}
	switch {
	case err == nil:
		e.Pass("store", fmt.Sprintf("%s can be written, read, listed and deleted from", r.Store))
	case !repo.IsRemote(r.Store):
		e.Fail("store", err, "check the folder's permissions and free space, or name another with --store")
	case errors.Is(err, artifacts.ErrUnusable):
		e.Fail("store", err, "the bucket must exist, and the keys need s3:ListBucket, s3:GetObject, s3:PutObject, s3:DeleteObject and s3:AbortMultipartUpload")
	default:
		e.Fail("store", err, "check AWS_ENDPOINT_URL, and that the server is running")
	}
}

// GPU checks this machine's. Having none is a failure only if one is needed.
func (e *Exam) GPU(needed bool) {
	devices, err := worker.GPUs()
	if err != nil && needed {
		e.Fail("gpu", err, "install NVIDIA's driver, and see that `nvidia-smi` lists a GPU and CUDA_VISIBLE_DEVICES does not hide it")
		return
	}
	if err != nil {
		e.Pass("gpu", fmt.Sprintf("none on this machine, which only `device: cuda` needs (%v)", err))
		return
	}
	var names []string
	for _, device := range devices {
		names = append(names, device.Name())
		if !needed {
			continue
		}
		if err := device.Try(); err != nil {
			e.Fail("gpu", err, "see with `nvidia-smi` whether another process holds the GPU, or hide it with CUDA_VISIBLE_DEVICES")
			return
		}
	}
	e.Pass("gpu", strings.Join(names, ", "))
}
