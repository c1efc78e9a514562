package runner

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/study"
)

var (
	harmless = strings.Fields(`PATH LANG LC_* TZ LD_LIBRARY_PATH DYLD_LIBRARY_PATH PYTHONPATH PYTHONHOME VIRTUAL_ENV CONDA_PREFIX
		CUDA_HOME CUDA_DEVICE_ORDER *_NUM_THREADS SSL_CERT_FILE SSL_CERT_DIR SYSTEMROOT PATHEXT COMSPEC`)
	secret = strings.Fields(`AWS_ACCESS_KEY* AWS_SECRET_* AWS_SESSION_TOKEN AWS_CONTAINER_* AWS_WEB_IDENTITY_* MINIO_* TEMPORAL_* PCSWEEP_*`)
)

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.ToUpper(name)) // the patterns are well formed
		return matched
	})
}

// environment returns a program's variables, where it runs in some folders. Of two with one name, the later holds.
func (t *attempt) environment(f folders) []string {
	h := t.host
	env := []string{"PYTHONUNBUFFERED=1"}
	if h.GPUs == nil || h.CPUs > 1 {
		env = append(env, "OMP_NUM_THREADS="+strconv.Itoa(max(h.CPUs, 1))) // a slot is one core
	}
	if !h.Own { // the worker's home may hold its credentials
		env = append(env, "HOME="+f.home(), "USERPROFILE="+f.home(), "TMPDIR="+f.home(), "TEMP="+f.home(), "CUDA_VISIBLE_DEVICES=")
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if slices.Contains(h.Pass, name) || matches(harmless, name) || h.Own && !matches(secret, name) {
			env = append(env, variable)
		}
	}
	env = append(env, t.spec.Variables(t.Params, t.Seed, t.data)...)
	var devices []string
	for _, gpu := range h.GPUs {
		devices = append(devices, visibleAs(gpu))
	}
	if devices != nil {
		env = append(env, "CUDA_VISIBLE_DEVICES="+strings.Join(devices, ","))
	}
	return append(env, "PWD="+f.work(), "PCSWEEP_PARAMS="+f.params(), "PCSWEEP_METRICS="+f.metricsFile(), "PCSWEEP_CHECKPOINT="+f.checkpoint(),
		"PCSWEEP_TRIAL="+t.ID)
}

// visibleAs names the device as the worker's own list does, since the program's list replaces that.
func visibleAs(g study.GPU) string {
	if listed := strings.Split(os.Getenv("CUDA_VISIBLE_DEVICES"), ","); g.Ordinal < len(listed) && listed[0] != "" {
		return strings.TrimSpace(listed[g.Ordinal])
	}
	return strconv.Itoa(g.Ordinal)
}
