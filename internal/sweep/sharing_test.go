package sweep_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestSharingChangesNoID(t *testing.T) {
	s := parse(t, heart+"priority: high\nresources: {cpus: 4, memory: 8GiB}\nretries: 2\nmax_failures: 20\nnotify: {webhook: team}")
	want := sweep.Sharing{Priority: "high", Resources: protocol.Resources{CPUs: 4, Memory: 8 << 30}, Retries: 2, MaxFailures: 20, Webhook: "team"}
	if s.Sharing != want || !slices.Equal(ids(s, sweep.Data{}), ids(parse(t, heart), sweep.Data{})) {
		t.Errorf("got %+v", s.Sharing)
	}
}

func TestBadSharingIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"priority: urgent":                        "low",
		"resources: {cpu: 2}":                     `did you mean "cpus"`,
		"resources: {cpus: 0.5}":                  "cpus",
		"resources: {memory: 8}":                  "such as 8GiB",
		"resources: {gpus: 1.5}":                  "a whole number",
		"resources: {gpus: 1}":                    "only a command",
		"retries: -1":                             "retries",
		"max_failures: 0":                         "max_failures",
		"notify: {webhook: 'https://x/a-secret'}": "PCSWEEP_WEBHOOK_TEAM",
	} {
		_, err := sweep.Parse("s.yaml", []byte(heart+text), vocabulary)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "s.yaml:2:") || !strings.Contains(got, want) || strings.Contains(got, "a-secret") {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
}

func TestASettingOfALaterReleaseIsNoticed(t *testing.T) {
	stored := string(Must(json.Marshal(parse(t, heart)))(t))
	for from, to := range map[string]string{"": "", `"seeds"`: `"later":1,"seeds"`, `"test"`: `"blocks":5,"test"`, `"name":"heart"`: `"task":"x","name":"heart"`} {
		var s sweep.Spec
		Check(t, json.Unmarshal([]byte(strings.Replace(stored, from, to, 1)), &s))
		if err := s.CheckKnown(mlp.Study.Study); (err == nil) != (from == "") {
			t.Errorf("%s gave %v", to, err)
		}
	}
}
