package testenv

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A Browser is one tab of a headless Chromium with an empty profile.
type Browser struct {
	t   testing.TB
	tab context.Context

	mu       sync.Mutex
	requests []*network.Request
	faults   []string
}

// StartBrowser starts Chromium. The test fails at its end if a script threw an
// exception or a page broke its content security policy.
func StartBrowser(t testing.TB) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(Program(t, "chromium")),
		chromedp.WindowSize(1280, 900),
		chromedp.WSURLReadTimeout(Patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // without which root cannot start it
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	)
	for _, flag := range []string{"disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	process, end := chromedp.NewExecAllocator(context.Background(), options...)
	tab, closeTab := chromedp.NewContext(process)
	b := &Browser{t: t, tab: tab}
	t.Cleanup(func() {
		closeTab()
		end()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, fault := range b.faults {
			t.Error("in the browser:", fault)
		}
	})
	check(t, chromedp.Listen(tab, b.note))
	return b
}

func (b *Browser) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, e.Request)
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, e.ExceptionDetails.Exception.Description)
	case *log.EventEntryAdded:
		if e.Entry.Source == log.EntrySourceSecurity {
			b.faults = append(b.faults, e.Entry.Text)
		}
	}
}

// Requests returns every request that the tab has made.
func (b *Browser) Requests() []*network.Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.requests
}

// Do runs actions that stay on the page.
func (b *Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, Patience)
	defer cancel()
	check(b.t, chromedp.Do(ctx, actions...))
}

// Load runs an action that leads to another page, and returns its status once it has loaded.
func (b *Browser) Load(action chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, Patience)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, action)
	check(b.t, err)
	return int(response.Status)
}

// Open goes to an address.
func (b *Browser) Open(url string) int {
	b.t.Helper()
	return b.Load(chromedp.Navigate(url))
}

// Follow clicks a link, or a form's button.
func (b *Browser) Follow(selector string) int {
	b.t.Helper()
	return b.Load(chromedp.Click(chromedp.CSS(selector)))
}

// Eval returns the value of a JavaScript expression, as a string.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, Patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")"))
	check(b.t, err)
	return value
}

// Await waits until a JavaScript expression is true. The page may load again meanwhile.
func (b *Browser) Await(expression string) {
	b.t.Helper()
	Eventually(b.t, expression, func() bool {
		ctx, cancel := context.WithTimeout(b.tab, Patience)
		defer cancel()
		value, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return value && err == nil
	})
}

// Text returns the visible text of the elements that match, a line apart.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return b.Eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText).join("\n")`, selector))
}
