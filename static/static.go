package static

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"sync"
)

//go:embed css app.js icon.svg
var files embed.FS

type asset struct {
	hash    string
	content []byte
}

// assets joins the stylesheets into one app.css, from the general to the particular, so that a
// page's rule wins over a part's.
var assets = sync.OnceValue(func() map[string]asset {
	all := map[string]asset{}
	for name, patterns := range map[string][]string{
		"app.css":  {"css/tokens.css", "css/base/*.css", "css/parts/*.css", "css/pages/*.css"},
		"app.js":   {"app.js"},
		"icon.svg": {"icon.svg"},
	} {
		content := join(patterns)
		sum := sha256.Sum256(content)
		all[name] = asset{hash: hex.EncodeToString(sum[:6]), content: content}
	}
	return all
})

func join(patterns []string) (content []byte) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(files, pattern) // embedded files cannot fail to be listed or read
		for _, name := range names {
			text, _ := files.ReadFile(name)
			content = append(content, text...)
		}
	}
	return content
}

// Stylesheet returns the whole stylesheet, for a page that cannot link to it.
func Stylesheet() string { return string(assets()["app.css"].content) }

// Hash returns the part of an asset's address that changes with its content.
func Hash(name string) string { return assets()[name].hash }

// Serve sends an asset. Under an outdated hash it sends the current one, but not to be cached.
func Serve(w http.ResponseWriter, r *http.Request, hash, name string) {
	a, ok := assets()[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if hash == a.hash {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	_, _ = w.Write(a.content) // a browser that left needs no answer
}
