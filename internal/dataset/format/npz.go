package format

import (
	"archive/zip"
	"regexp"
	"slices"
	"strings"
)

// namedArray is a member of an npz archive.
type namedArray struct {
	*zip.File
	name  string
	shape []int
}

func (a *namedArray) isMatrix() bool {
	return slices.ContainsFunc(a.shape[1:], func(size int) bool { return size > 1 })
}

var (
	featuresName = regexp.MustCompile(`(?i)(^|_)(x|data|features|images|inputs)($|_)`)
	labelsName   = regexp.MustCompile(`(?i)(^|_)(y|labels?|targets?|class(es)?)($|_)`)
	testName     = regexp.MustCompile(`(?i)test`)
	spareName    = regexp.MustCompile(`(?i)(^|_)val(id(ation)?)?($|_)|names$`)
)

// npzReader reads an archive of features and labels, such as X and y, and
// perhaps a test part, such as x_test and y_test.
type npzReader struct {
	in      *input
	frame   *Frame
	options Options
	unused  []*namedArray
}

func readNPZ(in *input, f *Frame, o Options) error {
	return throughLibrary(f, func() error {
		o.Known = nil // here a vector holds labels or names, and is no row
		r := &npzReader{in: in, frame: f, options: o}
		if err := r.list(); err != nil {
			return err
		}
		train, err := r.part(false)
		if err != nil {
			return err
		} else if train == nil {
			return Errorf("%s has no matrix of features among its arrays", f.File)
		}
		test, err := r.part(true)
		if err != nil {
			return err
		}
		train.File = f.File
		*f = *train
		if test != nil && test.Width != f.Width {
			return Errorf("%s: the test arrays have %d columns, and the others %d", f.File, test.Width, f.Width)
		} else if test != nil {
			f.TestFrom = len(f.Rows)
			f.Rows = append(f.Rows, test.Rows...)
			f.notef("took %s as the test part", test.File)
		}
		return r.finish()
	})
}

func (r *npzReader) open(a *namedArray) (*input, *Frame, error) {
	content, err := a.Open()
	return r.in.inner(a.Name, content), &Frame{File: r.frame.File + ", array " + a.name, Texts: r.frame.Texts, Label: -1, memory: r.frame.memory}, err
}

func (r *npzReader) read(a *namedArray) (*Frame, error) {
	r.unused = slices.DeleteFunc(r.unused, func(other *namedArray) bool { return other == a })
	in, f, err := r.open(a)
	if err != nil {
		return nil, err
	}
	return f, readNPY(in, f, r.options)
}

func (r *npzReader) list() error {
	files, err := members(r.in)
	for _, member := range files {
		a := &namedArray{File: member, name: strings.TrimSuffix(member.Name, ".npy"), shape: []int{0}}
		in, f, err := r.open(a)
		if err != nil {
			return err
		}
		if header, err := npyHeader(in, f); err == nil { // a scalar is simply not used
			a.shape = header.Descr.Shape
		}
		r.unused = append(r.unused, a)
	}
	return err
}

// choose returns the one array of a part that fits, going by its name if several do.
func (r *npzReader) choose(test bool, role string, likely *regexp.Regexp, fits func(*namedArray) bool) (*namedArray, error) {
	found := slices.DeleteFunc(slices.Clone(r.unused), func(a *namedArray) bool {
		return testName.MatchString(a.name) != test || spareName.MatchString(a.name) || !fits(a)
	})
	for _, prefer := range []func(string) bool{func(name string) bool { return name == r.options.Label }, likely.MatchString} {
		if named := slices.DeleteFunc(slices.Clone(found), func(a *namedArray) bool { return !prefer(a.name) }); len(named) > 0 {
			found = named
		}
	}
	if len(found) > 1 {
		return nil, Errorf("%s: both %q and %q could be the %s; name the arrays X and y, or give `label`", r.frame.File, found[0].name, found[1].name, role)
	}
	return append(found, nil)[0], nil
}

// part returns the training or the test rows with their labels, or nil.
func (r *npzReader) part(test bool) (*Frame, error) {
	x, err := r.choose(test, "features", featuresName, func(a *namedArray) bool { return a.isMatrix() && !labelsName.MatchString(a.name) })
	if x == nil {
		return nil, err
	}
	f, err := r.read(x)
	if err != nil {
		return nil, err
	}
	y, err := r.choose(test, "labels", labelsName, func(a *namedArray) bool {
		return labelsName.MatchString(a.name) || a.shape[0] == len(f.Rows) && !a.isMatrix()
	})
	if y == nil {
		return f, err
	}
	labels, err := r.read(y)
	if err == nil {
		f.LabelName, err = y.name, f.AddLabels(labels)
	}
	return f, err
}

// finish takes the features' names if they are there, and notes what was not used.
func (r *npzReader) finish() error {
	f := r.frame
	features := f.Width
	if f.Label >= 0 {
		features--
	}
	for _, a := range slices.Clone(r.unused) {
		if a.name != "feature_names" || !slices.Equal(a.shape, []int{features}) {
			f.notef("did not use the array %q", a.name)
			continue
		}
		names, err := r.read(a)
		if err != nil {
			return err
		}
		for _, row := range names.Rows {
			f.Names = append(f.Names, f.Texts.String(row[0]))
		}
		f.Names = append(f.Names, make([]string, f.Width-features)...)
	}
	return nil
}
