//go:build !noserver

package embedded

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

// socketUser returns the account that has a TCP socket from one address to another.
func socketUser(from, to netip.AddrPort) (user int, known bool) {
	// The kernel may skip a line while sockets come and go.
	const readings = 3
	for range readings {
		if user, known = findSocket("/proc/net/tcp", from, to); known {
			return user, true
		}
		// Java reaches IPv4 addresses through IPv6 sockets.
		if user, known = findSocket("/proc/net/tcp6", asIPv6(from), asIPv6(to)); known {
			return user, true
		}
	}
	return 0, false
}

func findSocket(table string, from, to netip.AddrPort) (user int, known bool) {
	const userField = 7
	// A socket that has been closed is listed as root's, so only an established one counts.
	const established = "01"
	content, err := os.ReadFile(table)
	if err != nil {
		return 0, false
	}
	wanted := fmt.Sprintf(": %s %s %s ", asListed(from), asListed(to), established)
	for line := range strings.Lines(string(content)) {
		if strings.Contains(line, wanted) {
			user, err := strconv.Atoi(strings.Fields(line)[userField])
			return user, err == nil
		}
	}
	return 0, false
}

func asIPv6(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom16(a.Addr().As16()), a.Port())
}

// asListed spells an address as the kernel's tables do.
func asListed(a netip.AddrPort) string {
	var text strings.Builder
	for word := range slices.Chunk(a.Addr().AsSlice(), 4) {
		fmt.Fprintf(&text, "%08X", binary.NativeEndian.Uint32(word))
	}
	return fmt.Sprintf("%s:%04X", &text, a.Port())
}
