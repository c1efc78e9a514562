package e2e

import (
	"strings"
	"testing"
)

func TestBadInputIsRefusedBeforeAnythingRuns(t *testing.T) {
	u := newUser(t, "CUDA_VISIBLE_DEVICES=")
	u.write("good.yaml", toy)
	u.write("typo.yaml", toy+"params:\n  varience: 0.9\n")
	u.write("gpu.yaml", toy+"pool: gpu\n")
	u.write("bad.csv", strings.Replace(flowers(30), "4.5,0.5", "4.5x,0.5", 1))
	u.write("data.yaml", "datasets:\n  - {path: bad.csv}\n")
	for args, want := range map[string]string{
		"run typo.yaml":                        `typo.yaml:3:3: unknown parameter "varience" (did you mean "variance"?)`,
		"plan typo.yaml":                       "typo.yaml:3:3",
		"run data.yaml":                        `bad.csv: line 7, column "length": "4.5x" is not a number`,
		"run --data bad.csv --label specie":    `(did you mean "species"?)`,
		"run --data bad.csv --missing guess":   `unknown missing "guess"`,
		"run --data absent.csv":                "absent.csv: no such file",
		"run bad.csv":                          "name it with --data",
		"run absent.yaml":                      "absent.yaml: no such file",
		"run":                                  "give one sweep file",
		"run good.yaml --label x":              "go with --data",
		"run good.yaml --name a/b":             "--name",
		"run good.yaml --dataset tyo":          `--dataset: the sweep has no data set "tyo"`,
		"run good.yaml --project ..":           "--project",
		"run good.yaml --slots -1":             "--slots",
		"run good.yaml --device tpu":           "--device must be cpu or cuda",
		"run gpu.yaml":                         "CUDA",
		"run good.yaml --device cuda":          "no usable GPU",
		"worker --pool gpu --device cuda":      "no usable GPU",
		"run good.yaml --detach":               "pcsweep up",
		"run good.yaml --store ftp://x":        "a store is a directory or s3://",
		"run good.yaml --temporal 127.0.0.1:1": "--store",
		"worker":                               "needs a cluster",
		"results absent":                       `unknown sweep "absent"`,
		"results ../x":                         "unknown sweep",
		"results x --format xml":               `unknown format "xml"`,
		"status":                               "name one sweep",
		"rnu":                                  `(did you mean "run"?)`,
	} {
		if p := u.start(strings.Fields(args)...).exits(2); !strings.Contains(p.err.String(), want) || p.out.String() != "" {
			t.Errorf("%s printed %q and said %q, want %q", args, &p.out, &p.err, want)
		}
	}
	if stored := u.objects(""); len(stored) > 0 {
		t.Errorf("stored %v", stored)
	}
}

func TestPlanStoresNothing(t *testing.T) {
	u := newUser(t)
	plan := u.json("plan", u.write("s.yaml", toy+"seeds: 1\nparams: {freeze: [0, 30, 100], variance: [0.9, 0.95, 0.99], subset: {from: 0.1, to: 0.5, step: 0.1}}"))
	if plan.Trials.Total != 72 || plan.Trials.Reused != 0 || len(u.objects("")) > 0 {
		t.Errorf("got %+v, and stored %v", plan, u.objects(""))
	}
	if listed := u.ok("list", "--json").out.String(); listed != "[]\n" {
		t.Errorf("listed %s", listed)
	}
}
