//go:build !linux || !(amd64 || arm64)

package cuda

import "errors"

func load(string) (*driver, error) {
	return nil, errors.New("pcsweep reaches CUDA only on 64-bit Linux, which includes WSL 2")
}
