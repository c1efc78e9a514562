package dashboard

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// file is an answer that is saved, and never shown as a page.
type file struct {
	name    string
	headers map[string]string
	write   func(io.Writer) error
}

// fileTypes has no type that a browser would run, since a user's output may be HTML.
var fileTypes = map[string]string{".json": "application/json", ".csv": "text/csv; charset=utf-8"}

func download[In any](s *Server, route, summary string, handle func(context.Context, *In) (file, error)) {
	huma.Register(s.api, operation(http.MethodGet, route, summary), func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		f, err := handle(ctx, in)
		return &huma.StreamResponse{Body: f.send}, withStatus(err)
	})
}

func (f file) send(ctx huma.Context) {
	ctx.SetHeader("Content-Type", "application/octet-stream")
	if known := fileTypes[path.Ext(f.name)]; known != "" {
		ctx.SetHeader("Content-Type", known)
	}
	ctx.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": f.name}))
	ctx.SetHeader("Content-Security-Policy", "sandbox; default-src 'none'")
	for name, value := range f.headers {
		ctx.SetHeader(name, value)
	}
	if f.write(ctx.BodyWriter()) != nil {
		panic(http.ErrAbortHandler) // the status has gone out, so only a broken connection can tell that the file is not whole
	}
}

type outputRequest struct {
	TrialRef
	Path string `query:"path" required:"true"`
}

func (s *Server) output(ctx context.Context, in *outputRequest) (file, error) {
	var outputs []trial.Output
	err := s.withRun(ctx, in.RunRef, func(o *openRun) error {
		_, result, err := o.locate(ctx, in.Trial)
		if result != nil {
			outputs = result.Outputs
		}
		return err
	})
	if err != nil {
		return file{}, err
	}
	i := slices.IndexFunc(outputs, func(output trial.Output) bool { return output.Path == in.Path })
	if i < 0 {
		return file{}, fmt.Errorf("%w output %q of trial %s", repo.ErrUnknown, in.Path, in.Trial)
	}
	return file{
		name:  path.Base(in.Path),
		write: func(w io.Writer) error { return s.Repo.Output(ctx, in.Trial, outputs[i], w) },
	}, nil
}

func (s *Server) report(ctx context.Context, in *RunRef) (file, error) {
	run, err := s.findRun(ctx, *in)
	if err != nil {
		return file{}, err
	}
	study, err := registry.Find(run.Spec.Study)
	if err != nil {
		return file{}, err
	}
	tables, err := view.Open(ctx, study.Source(s.Repo, run), study.Report.Tables()...)
	if err != nil {
		return file{}, err
	}
	defer tables.Close()
	r, err := report.Load(ctx, tables, study.Report)
	if err != nil {
		return file{}, err
	}
	var page bytes.Buffer
	write := func(w io.Writer) error {
		_, err := page.WriteTo(w)
		return err
	}
	return file{name: run.Name + "-report.html", write: write}, r.WriteHTML(&page)
}
