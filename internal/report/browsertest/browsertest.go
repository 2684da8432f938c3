// Package browsertest opens reports in headless Chromium.
package browsertest

import (
	"context"
	_ "embed"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A Browser is one tab.
type Browser struct {
	tab context.Context

	mu       sync.Mutex
	requests []string
	messages []string
}

// Start starts a browser for the length of the test. It skips the test under
// -short, and if there is no Chromium, unless the variable CI is set.
func Start(t *testing.T) *Browser {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(find(t)),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.WindowSize(1000, 800),
		chromedp.WSURLReadTimeout(2 * time.Minute),
	})
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	b := &Browser{tab: tab}
	if err := chromedp.Listen(tab, b.record); err != nil {
		t.Fatal(err)
	}
	return b
}

func find(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("CI is set, but there is no Chromium on the PATH")
	}
	t.Skip("no Chromium on the PATH")
	return ""
}

func (b *Browser) record(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "data:") {
			b.requests = append(b.requests, e.Request.URL)
		}
	case *log.EventEntryAdded:
		b.messages = append(b.messages, e.Entry.Text)
	case *runtime.EventExceptionThrown:
		b.messages = append(b.messages, e.ExceptionDetails.Text)
	case *runtime.EventConsoleAPICalled:
		b.messages = append(b.messages, "a call of the console")
	}
}

// A Page is what the browser made of a file.
type Page struct {
	Figures int      `json:"figures"`
	Text    []string `json:"text"` // of every label and cell
	// Faults lists console messages, requests for anything but the file, elements
	// that no report has, and labels that overlap or leave their figure.
	Faults []string `json:"faults"`
}

//go:embed inspect.js
var inspect string

// Open loads an HTML or SVG file, given by its absolute path.
func (b *Browser) Open(t *testing.T, path string) Page {
	t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, 2*time.Minute)
	defer cancel()
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if err := chromedp.Do(ctx, chromedp.Navigate(address.String())); err != nil {
		t.Fatal(err)
	}
	page, err := chromedp.Run(ctx, chromedp.Evaluate[Page](inspect))
	if err != nil {
		t.Fatal(err)
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	page.Faults = append(page.Faults, b.messages...)
	if len(b.requests) != 1 {
		page.Faults = append(page.Faults, "requests: "+strings.Join(b.requests, " "))
	}
	b.requests, b.messages = nil, nil
	return page
}
