package starter

import (
	"testing"

	commonpb "go.temporal.io/api/common/v1"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/starter/internal/home"
)

func TestTheAddressOfARunsPage(t *testing.T) {
	run := protocol.Run{Project: "a b", Name: "é#(1)", ID: "7"}
	const page = "/#/sweeps/a%20b/%C3%A9%23%281%29/7"
	for _, c := range []struct {
		variable string
		local    *home.Server
		want     string
	}{
		{"", nil, ""},
		{"https://lab.example/sweeps/", nil, "https://lab.example/sweeps" + page},
		{"https://lab.example/?token=secret#/workers", nil, "https://lab.example" + page},
		{"https://lab.example", &home.Server{}, ""},
		{"https://lab.example", &home.Server{Dashboard: "http://127.0.0.1:1"}, "http://127.0.0.1:1" + page},
	} {
		t.Setenv("PCSWEEP_UI_URL", c.variable)
		if got := (&connection{local: c.local}).pageOf(run); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestTheLinkToAClustersTemporalUI(t *testing.T) {
	c := &connection{namespace: "lab"}
	e := &commonpb.WorkflowExecution{WorkflowId: "p/s", RunId: "7"}
	for base, want := range map[string]string{"": "", "https://temporal.example/": "https://temporal.example/namespaces/lab/workflows/p%2Fs/7"} {
		t.Setenv("PCSWEEP_TEMPORAL_UI", base)
		if got := c.link(e); got != want {
			t.Errorf("%q gave %q", base, got)
		}
	}
}
