package console

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// headers go with every answer. The policy allows the console's own files, and no inline script or style.
var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-DNS-Prefetch-Control":       "off",
}

var crossOrigin = http.NewCrossOriginProtection()

// serve turns away what another site has made a browser send, and shows a handler's error.
func (c *Console) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		v, host := &visit{w: w, r: r, ctx: r.Context()}, (&url.URL{Host: r.Host}).Hostname()
		switch {
		case r.TLS == nil && !c.answersAs(host):
			// Not a page: its style sheet would be refused too.
			http.Error(w, fmt.Sprintf("The console does not answer as %.100q. To allow that name, give it to `roundtable serve --console-hosts`.", host),
				http.StatusNotFound)
		case crossOrigin.Check(r) != nil:
			v.fail(refusal{http.StatusForbidden, "This came from another site, so nothing was done."})
		default:
			if err := handle(v); err != nil {
				v.fail(err)
			}
		}
	}
}

// answersAs stops DNS rebinding, in which another site points a name of its own at this server. An IP address cannot
// be pointed anywhere, and under TLS the browser has held the name against the certificate.
func (c *Console) answersAs(host string) bool {
	_, err := netip.ParseAddr(host)
	same := func(name string) bool { return name != "" && strings.EqualFold(name, host) }
	return err == nil || same("localhost") || slices.ContainsFunc(c.config.Hosts, same)
}
