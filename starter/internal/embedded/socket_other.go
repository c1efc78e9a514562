//go:build !noserver && !linux

package embedded

import "net/netip"

// socketUser is known only on Linux.
func socketUser(_, _ netip.AddrPort) (user int, known bool) { return 0, false }
