package starter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/onnx"
)

type exportOptions struct {
	naming
	output, format string
}

func (a *app) exportCommand() *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export NAME|TRIAL -o FILE.onnx",
		Short: "Write a sweep's refit or a trial's model as ONNX",
		Long: `Export writes one model that takes raw features as float64, with NaN for a
missing one. Filling, scaling and any whitening are inside it, and the names of
features and classes are in its metadata. NAME is a sweep that has been
refitted, and TRIAL an id or a unique prefix of one. It works from the store alone.

With --format arrow, it writes the weights as they are stored, in an Arrow stream.`,
		Example: "  pcsweep export quickstart -o model.onnx\n  pcsweep export 3fa9 -o model.onnx",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || o.output == "" {
				return errors.New("give a trial's id or a refitted sweep's name, and a file with -o; `pcsweep results NAME --table trials` lists ids")
			}
			if o.format != "onnx" && o.format != "arrow" {
				return fmt.Errorf("--format: %q is neither onnx nor arrow", o.format)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.export(cmd.Context(), o, args[0]) },
	}
	o.bind(cmd)
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to this `file`")
	cmd.Flags().StringVar(&o.format, "format", "onnx", "onnx or arrow")
	return cmd
}

func (a *app) export(ctx context.Context, o exportOptions, name string) error {
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	t, err := a.findModel(ctx, l, name, o.naming)
	if err != nil {
		return err
	}
	a.introduce(t)
	var content []byte
	if o.format == "arrow" {
		content, err = artifacts.EncodeBundle(t.place.ID, t.Bundle())
	} else {
		content, err = a.encodeONNX(t)
	}
	if err != nil {
		return err
	}
	return a.writeOutput(o.output, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func (a *app) encodeONNX(t trained) ([]byte, error) {
	info := t.place.Info
	categories := map[string][]string{}
	for _, in := range info.Inputs() {
		if in.Categories != nil {
			categories[in.Name] = in.Categories
		}
	}
	content, err := onnx.Encode(t.Model, map[string]string{
		"feature_names": quoted(info.FeatureNames), "class_names": quoted(append([]string{}, info.ClassNames...)), "categories": quoted(categories),
		"trial_id": t.place.ID, "dataset": info.Name, "label": info.Label, "seed": strconv.FormatInt(t.place.Seed, 10), "params": quoted(t.place.Params),
	})
	if err != nil {
		return nil, usageError{err}
	}
	if len(categories) > 0 {
		a.console.Note("the model takes text columns one-hot encoded; see `categories` in its metadata")
	}
	return content, nil
}
