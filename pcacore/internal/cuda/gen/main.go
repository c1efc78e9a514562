//go:build linux

// Command gen compiles the CUDA source to PTX with NVRTC, which it finds under
// $PCSWEEP_CUDA_HOME. NVRTC upsets Go's signal handlers, so no worker loads it.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ebitengine/purego"
)

// Every newer card runs PTX for Turing. Fusing is left to the source's own calls of fmaf.
var options = []string{"--gpu-architecture=compute_75", "--std=c++17", "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: gen SOURCE.cu OUTPUT.ptx")
	}
	ptx, err := compile(os.Args[1])
	if err == nil {
		err = os.WriteFile(os.Args[2], ptx, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func compile(path string) ([]byte, error) {
	home := os.Getenv("PCSWEEP_CUDA_HOME")
	if home == "" {
		return nil, errors.New("PCSWEEP_CUDA_HOME must name a folder with lib/libnvrtc.so.12; .ci/tools installs one")
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	library, err := purego.Dlopen(filepath.Join(home, "lib", "libnvrtc.so.12"), purego.RTLD_NOW)
	if err != nil {
		return nil, err
	}
	var create func(program *uintptr, source, name string, headers int32, texts, names uintptr) int32
	var build func(program uintptr, count int32, options **byte) int32
	purego.RegisterLibFunc(&create, library, "nvrtcCreateProgram")
	purego.RegisterLibFunc(&build, library, "nvrtcCompileProgram")

	var program uintptr
	if code := create(&program, string(source), filepath.Base(path), 0, 0, 0); code != 0 {
		return nil, fmt.Errorf("nvrtcCreateProgram: error %d", code)
	}
	var arguments []*byte
	for _, option := range append(options, "--include-path="+filepath.Dir(path)) {
		arguments = append(arguments, &[]byte(option + "\x00")[0])
	}
	code := build(program, int32(len(arguments)), &arguments[0])
	if messages, err := fetch(library, program, "nvrtcGetProgramLog"); code != 0 || len(messages) > 0 || err != nil {
		return nil, errors.Join(fmt.Errorf("NVRTC ended with code %d:\n%s", code, messages), err)
	}
	return fetch(library, program, "nvrtcGetPTX")
}

// fetch asks for the size of a text, and then for the text.
func fetch(library, program uintptr, function string) ([]byte, error) {
	var getSize func(program uintptr, size *uint64) int32
	var get func(program uintptr, text *byte) int32
	purego.RegisterLibFunc(&getSize, library, function+"Size")
	purego.RegisterLibFunc(&get, library, function)
	var size uint64
	code := getSize(program, &size)
	text := make([]byte, size+1)
	if code != 0 || get(program, &text[0]) != 0 {
		return nil, fmt.Errorf("%s failed", function)
	}
	return bytes.TrimRight(text, "\x00"), nil
}
