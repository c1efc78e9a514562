//go:build !linux || !amd64

package standin

import "errors"

func (*Driver) bind(string) error { return errors.ErrUnsupported }
