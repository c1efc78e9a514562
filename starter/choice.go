package starter

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/starter/internal/choose"
)

// choice holds the flags that narrow which configurations may win.
type choice struct{ datasets, methods, params []string }

func (c *choice) bind(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&c.datasets, "dataset", nil, "only the data sets with these `names`")
	cmd.Flags().StringSliceVar(&c.methods, "method", nil, "take the best of these `methods`")
	cmd.Flags().StringArrayVar(&c.params, "param", nil, "take the best with these values of a parameter, as `NAME=A,B`")
}

// filter refuses a name that none of the sweeps has.
func (c *choice) filter(sweeps ...stored) (choose.Filter, error) {
	var datasets, params []string
	for _, s := range sweeps {
		datasets = append(datasets, s.Spec.DatasetNames()...)
		for _, axis := range s.Spec.Axes {
			params = append(params, axis.Name)
		}
	}
	f := choose.Filter{Datasets: c.datasets, Params: map[string][]string{}}
	for _, name := range c.datasets {
		if !slices.Contains(datasets, name) {
			return f, usagef("--dataset: there is no data set %q %s", name, phrase.Hint(name, slices.Compact(datasets)))
		}
	}
	flags := paramFlags(c.params)
	if c.methods != nil {
		flags = append(flags, sweep.Flag{Name: "--method", Key: sweep.MethodParam, Values: c.methods})
	}
	for _, flag := range flags {
		name := strings.TrimPrefix(flag.Key, "params.")
		if !slices.Contains(params, name) {
			return f, usagef("%s: there is no parameter %q %s", flag.Name, name, phrase.Hint(name, params))
		}
		if len(flag.Values) == 0 {
			return f, usagef("%s: give %s a value, as in %[2]s=A", flag.Name, name)
		}
		f.Params[name] = append(f.Params[name], flag.Values...)
	}
	return f, nil
}

// findWinners returns at least one.
func findWinners(ctx context.Context, tables *view.Tables, f choose.Filter) ([]*choose.Winner, error) {
	winners, err := choose.Winners(ctx, tables, f)
	if winners != nil || err != nil {
		return winners, err
	}
	name := tables.Source.Run.Name
	if f.Datasets != nil || len(f.Params) > 0 {
		return nil, usagef("no configuration of %s has a score and matches the flags; `pcsweep results %s` lists them", name, phrase.ShellWord(name))
	}
	return nil, usagef("no configuration of %s has a score and meets its constraints; see `pcsweep status %s`", name, phrase.ShellWord(name))
}
