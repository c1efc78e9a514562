//go:build amd64

package standin

import "github.com/ebitengine/purego"

func (d *Driver) bind(path string) error {
	library, err := purego.Dlopen(path, purego.RTLD_NOW)
	if err == nil {
		purego.RegisterLibFunc(&d.set, library, "standin_set")
		purego.RegisterLibFunc(&d.get, library, "standin_get")
	}
	return err
}
