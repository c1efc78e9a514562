package dashboard

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// A page may run only the dashboard's own scripts, and they may not turn text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// ServeHTTP checks a request before it is routed. The page and its scripts hold no data, and so need no token.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	origin := r.Header.Get("Origin")
	prefix := s.prefix()
	switch {
	case !s.isOwnHost(r.Host): // another site's name may resolve to this machine
		refuse(w, http.StatusForbidden, "this dashboard is not served under the name "+r.Host+"; behind a proxy, start it with --url")
	case origin != "" && !s.isOwnOrigin(origin, r.Host):
		refuse(w, http.StatusForbidden, "a page from "+origin+" may not use this dashboard; behind a proxy, start it with --url")
	case prefix != "" && r.URL.Path == prefix: // the page's links are relative
		http.Redirect(w, r, (&url.URL{Path: prefix + "/", RawQuery: r.URL.RawQuery}).String(), http.StatusFound)
	case prefix != "" && strings.HasPrefix(r.URL.Path, prefix+"/"): // not every proxy strips it
		http.StripPrefix(prefix, http.HandlerFunc(s.authorise)).ServeHTTP(w, r)
	default:
		s.authorise(w, r)
	}
}

func (s *Server) authorise(w http.ResponseWriter, r *http.Request) {
	_, route := s.mux.Handler(r)
	isPage := route == "GET /{$}" || route == "GET /{file}"
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	hasToken := isBearer && s.Token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(s.Token)) == 1
	switch {
	case !isPage && !hasToken:
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuse(w, http.StatusUnauthorized, "the token is missing or wrong; send `Authorization: Bearer TOKEN`, with the token from the dashboard's link or PCSWEEP_UI_TOKEN")
	case s.ReadOnly && r.Method != http.MethodGet && r.Method != http.MethodHead:
		refuse(w, http.StatusForbidden, "this dashboard was started with --read-only")
	default:
		if !isPage && r.Header.Get("Sec-Fetch-Mode") != "" { // only browsers send it
			s.lastAsked.Store(time.Now().UnixMilli())
		}
		s.mux.ServeHTTP(w, r)
	}
}

func (s *Server) prefix() string {
	if s.URL == nil {
		return ""
	}
	return strings.TrimSuffix(s.URL.Path, "/")
}

// isOwnHost accepts loopback on any port, since a tunnel may use another.
func (s *Server) isOwnHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if s.URL != nil && strings.EqualFold(name, s.URL.Hostname()) {
		return true
	}
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

func (s *Server) isOwnOrigin(origin, host string) bool {
	if s.URL != nil && strings.EqualFold(origin, s.URL.Scheme+"://"+s.URL.Host) {
		return true
	}
	return strings.EqualFold(origin, "http://"+host)
}

func refuse(w http.ResponseWriter, status int, why string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = jsonFormat.Marshal(w, huma.NewError(status, why)) // the client may have gone
}
