package kernel

import "golang.org/x/sys/cpu"

const vectorName = "avx2"

func hasVectors() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }
