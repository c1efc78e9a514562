//go:build amd64 || arm64

package cuda

import (
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
)

//go:generate go run ./gen source/train.cu train.ptx

func load(name string) (*driver, error) {
	library, err := purego.Dlopen(name, purego.RTLD_NOW)
	if err != nil {
		return nil, fmt.Errorf("NVIDIA's driver cannot be loaded: %w", err)
	}
	d := new(driver)
	for field, function := range reflect.ValueOf(d).Elem().Fields() {
		address, err := purego.Dlsym(library, field.Tag.Get("symbol"))
		if err != nil {
			return nil, fmt.Errorf("NVIDIA's driver is too old: %w", err)
		}
		purego.RegisterFunc(function.Addr().Interface(), address)
	}
	return d, nil
}
