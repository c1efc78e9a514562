package starter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

type explainOptions struct {
	newRows
	capacity capacity
	run      string
	json     bool
}

// explainKeys maps flags to the keys of a sweep file's `explain`.
var explainKeys = map[string]string{
	"explainer": "explainers", "dataset": "datasets", "method": "methods", "seed": "seeds",
	"rows": "rows", "background": "background", "coalitions": "coalitions", "local": "local",
}

func (a *app) explainCommand() *cobra.Command {
	var o explainOptions
	cmd := &cobra.Command{
		Use:   "explain NAME [DATA]",
		Short: "Explain a run's models, or one model's answers on new rows",
		Long: `Explain computes the explanations that the store does not have yet, and adds
them to the run's tables and report. It starts from the sweep file's explain key,
if there is one, and each flag replaces its part of that. Filters may be repeated.
Ctrl-C stops it, also on a cluster, and the same command goes on from there.

With DATA, it explains that file's rows with the sweep's refit, or with the model
of a trial whose id stands in place of NAME. That needs no server and stores
nothing. The file is read as for predict, and -o writes every value.

Either way, it prints the leading features.

Exit codes: 0 done, 1 an explanation or a service failed, 2 bad usage, 130 interrupted.`,
		Example: "  pcsweep explain quickstart --dataset wide --method pcsinit,pca-nn --seed 0\n  pcsweep explain quickstart --explainer saliency,permutation\n  pcsweep explain quickstart new.csv",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 {
				return nil
			}
			return oneName(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 {
				return a.explainRows(cmd.Context(), &o, cmd.Flags(), args[0], args[1])
			}
			return a.explainRun(cmd.Context(), &o, cmd.Flags(), args[0])
		},
	}
	bindRun(cmd, &o.run)
	o.capacity.bind(cmd)
	f := cmd.Flags()
	d := sweep.DefaultExplain
	f.StringSlice("explainer", nil, "`names`: shap, saliency, permutation (default shap)")
	f.StringSlice("dataset", nil, "only the data sets with these `names`")
	f.StringSlice("method", nil, "only these `methods`")
	f.StringSlice("seed", nil, "only these `seeds`")
	f.StringArray("param", nil, "only these values of a parameter, as `NAME=A,B`")
	f.Int("rows", d.Rows, "`number` of rows to explain")
	f.Int("background", d.Background, "`number` of training rows that stand in for an absent feature")
	f.Int("coalitions", d.Coalitions, "`number` of coalitions that SHAP tries")
	f.Int("local", d.Local, "`number` of explained rows that are listed one by one")
	f.BoolVar(&o.json, "json", false, "print one JSON object")
	o.bind(cmd)
	cmd.MarkFlagsMutuallyExclusive("json", "output")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	return cmd
}

func explainFlags(set *pflag.FlagSet) (flags []sweep.Flag) {
	set.Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		if key := explainKeys[f.Name]; key != "" {
			flags = append(flags, sweep.Flag{Name: "--" + f.Name, Key: key, Values: values})
		} else if f.Name == "param" {
			flags = append(flags, paramFlags(values)...)
		}
	})
	return flags
}

// paramFlags joins the values that are given for one parameter.
func paramFlags(filters []string) (flags []sweep.Flag) {
	places := map[string]int{}
	for _, filter := range filters {
		name, values, _ := strings.Cut(filter, "=")
		if _, seen := places[name]; !seen {
			places[name] = len(flags)
			flags = append(flags, sweep.Flag{Name: "--param", Key: "params." + name})
		}
		f := &flags[places[name]]
		f.Values = append(f.Values, strings.FieldsFunc(values, func(r rune) bool { return r == ',' || r == ' ' })...)
	}
	return flags
}

// explainable does all that can refuse a request before a server is needed.
func explainable(ctx context.Context, s stored, flags []sweep.Flag) (*sweep.Explain, error) {
	if err := s.Spec.Explainable(s.study.Study.Study); err != nil {
		return nil, usagef("%s: %w", s.Name, err)
	}
	request, err := s.Spec.ExplainWith(s.study.Study.Study, flags)
	if err != nil {
		return nil, err
	}
	ended, err := s.repo.Ended(ctx, s.Run)
	if err == nil && !ended.Complete() {
		err = usagef("run %s of %s is unfinished; wait for it or run the sweep again, or choose an earlier run with --run", s.ID, s.Name)
	}
	return request, err
}

func (a *app) explainRun(ctx context.Context, o *explainOptions, set *pflag.FlagSet, name string) error {
	s, err := a.findRun(ctx, name, o.run)
	if err != nil {
		return err
	}
	if s.RefitOf != "" {
		return a.explainRows(ctx, o, set, name, "")
	}
	if o.data.keys()+o.dataFormat+o.format+o.output != "" || o.columns != nil {
		return usagef("the flags of data and of output go with a file of new rows, as in `pcsweep explain %[1]s new.csv`; "+
			"a run's own explanations are in `pcsweep results %[1]s --table attributions`", phrase.ShellWord(name))
	}
	request, err := explainable(ctx, s, explainFlags(set))
	if err != nil {
		return err
	}
	c, err := a.connectOrHost(ctx, hosting{worker: a.workerOptions(s.repo.Store, o.capacity)})
	if err != nil {
		return err
	}
	defer a.leave(ctx, c)
	e, err := a.submitRequest(ctx, c, s, request)
	if err != nil {
		return err
	}
	a.console.Printf("Explaining %s, run %s, with %s", s.Name, s.ID, strings.Join(request.Explainers, ", "))
	if link := c.link(e); link != "" {
		a.console.Printf("Temporal UI: %s", link)
	}

	end := a.follow(ctx, c, e, protocol.CPUPool)
	a.console.Note(end.outcome.Notes...)
	if ctx.Err() != nil {
		a.console.Printf("Interrupted. The finished explanations are stored; run the same command to go on.")
		return errors.Join(end.err, c.terminate(context.WithoutCancel(ctx), e, "interrupted"))
	} else if end.err != nil {
		status, cause := explain(end.err)
		if status == protocol.Cancelled {
			return errors.New("the explanations were cancelled; those that are finished are kept")
		}
		return cause
	}
	if !o.json {
		err = a.printLeadingFeatures(ctx, s, request)
	}
	return errors.Join(err, a.concludeExplaining(s, end.outcome, o.json))
}

func (a *app) concludeExplaining(s stored, outcome protocol.Outcome, asJSON bool) (err error) {
	switch counts := outcome.Explained; {
	case counts.Failed > 0:
		outcome.Status = protocol.Failed
		err = fmt.Errorf("%s could not be explained; the same command tries again", phrase.Count(counts.Failed, "trial"))
	case counts.Total == 0:
		outcome.Status = protocol.Failed
		err = errors.New("none of the chosen trials has a model to explain")
	default: // whatever became of the run's other trials
		outcome.Status = protocol.Completed
	}
	if asJSON {
		return errors.Join(err, a.printJSON(stateOf(s.Run.Run, outcome)))
	}
	a.printExplained(outcome.Explained)
	if outcome.Report != "" {
		a.console.Printf("Report: %s", outcome.Report)
	}
	a.console.Printf("More: pcsweep results %s --table attributions", phrase.ShellWord(s.Name))
	return err
}

func (a *app) printExplained(c protocol.Counts) {
	a.console.Printf("Explanations of %s: %d computed, %d reused, %d failed.", phrase.Count(c.Total, "trial"), c.Computed, c.Reused, c.Failed)
}

// submitRequest starts the explanations or, if the same are running, attaches to
// those. Only one request of a sweep runs at a time, since each rewrites the tables.
func (a *app) submitRequest(ctx context.Context, c *connection, s stored, request *sweep.Explain) (*commonpb.WorkflowExecution, error) {
	text, _ := json.Marshal(request) // it holds only text and whole numbers
	id := protocol.ExplainID(s.Project, s.Name)
	label := protocol.Memo{Run: s.ID, Fingerprint: sweep.Digest(s.Store, s.ID, string(text))}
	if c.local != nil {
		label.Boot = c.local.Boot
	}
	for {
		switch e, err := c.latestOf(ctx, id); {
		case err != nil:
			return nil, err
		case e.running() && c.isOrphan(e.memo):
			if err := c.terminate(ctx, e.GetExecution(), orphaned); err != nil {
				return nil, err
			}
		case e.running() && e.memo.Fingerprint != label.Fingerprint:
			return nil, usagef("other explanations of %q are being computed; wait for them, or stop the command that asked for them", s.Name)
		case e.running():
			a.console.Printf("These explanations are already being computed; attaching to them.")
			return e.GetExecution(), nil
		}
		requests, err := s.repo.Requests(ctx, s.Run, s.study.Study)
		if err != nil {
			return nil, err
		}
		in := s.Input(c.poolFor(s.Spec), a.searchable(ctx, c))
		in.Dashboard = c.pageOf(s.Run.Run)
		if in.Request, err = requests.Add(ctx, request); err != nil {
			return nil, err
		}
		started, err := c.ExecuteWorkflow(context.WithoutCancel(ctx), client.StartWorkflowOptions{
			ID: id, TaskQueue: protocol.ControlQueue(artifacts.StoreFormat), WorkflowExecutionErrorWhenAlreadyStarted: true,
			Memo: map[string]any{protocol.MemoKey: label}, StaticSummary: protocol.Markdown("Explanations of " + s.Name), StaticDetails: in.Link(),
		}, protocol.ExplainWorkflow, in)
		if err == nil {
			return &commonpb.WorkflowExecution{WorkflowId: started.GetID(), RunId: started.GetRunID()}, nil
		} else if _, raced := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); !raced {
			return nil, err
		}
	}
}
