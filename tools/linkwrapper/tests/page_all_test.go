//go:build all

package tests

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"rules_offload/internal/testtools"
)

// browser drives one page of Chromium through the DevTools protocol, over two pipes.
type browser struct {
	*work
	requests *os.File
	replies  *bufio.Reader
	session  string
	calls    int
	// complaints are the page's exceptions, and what the browser refused to run or load for it.
	complaints []string
}

func (w *work) browse(page string) *browser {
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		w.Fatal(err)
	}
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		w.Fatal(err)
	}
	var log bytes.Buffer
	cmd := testtools.Chromium(w, w.dir, "--remote-debugging-pipe")
	cmd.ExtraFiles, cmd.Stderr = []*os.File{theirRequests, theirReplies}, &log
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	theirRequests.Close()
	theirReplies.Close()
	w.Cleanup(func() {
		cmd.Process.Kill()
		if cmd.Wait(); w.Failed() {
			w.Log(log.String())
		}
		requests.Close()
		replies.Close()
	})
	replies.SetReadDeadline(time.Now().Add(5 * time.Minute))
	b := &browser{work: w, requests: requests, replies: bufio.NewReader(replies)}
	tab := b.call("Target.createTarget", map[string]any{"url": "about:blank", "width": 1400, "height": 900, "newWindow": true})["targetId"]
	b.session = b.call("Target.attachToTarget", map[string]any{"targetId": tab, "flatten": true})["sessionId"].(string)
	b.call("Runtime.enable", nil)
	b.call("Log.enable", nil)
	b.call("Page.navigate", map[string]any{"url": "file:///mnt/" + page})
	for b.eval(`location.protocol + document.readyState`) != "file:complete" {
		time.Sleep(50 * time.Millisecond)
	}
	return b
}

func (b *browser) call(method string, params map[string]any) map[string]any {
	b.Helper()
	b.calls++
	request := map[string]any{"id": b.calls, "method": method}
	if params != nil {
		request["params"] = params
	}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	text, _ := json.Marshal(request)
	b.requests.Write(append(text, 0))
	for {
		var reply struct {
			ID            int
			Method        string
			Result, Error map[string]any
		}
		text, err := b.replies.ReadBytes(0)
		if err != nil || json.Unmarshal(text[:len(text)-1], &reply) != nil || reply.Error != nil {
			b.Fatalf("%s: %v: %s", method, err, text)
		}
		if reply.ID == b.calls {
			return reply.Result
		}
		if reply.Method == "Runtime.exceptionThrown" || reply.Method == "Log.entryAdded" {
			b.complaints = append(b.complaints, string(text))
		}
	}
}

func (b *browser) eval(expression string) string {
	b.Helper()
	result := b.call("Runtime.evaluate", map[string]any{"expression": expression})
	if result["exceptionDetails"] != nil {
		b.Fatalf("%s: %v", expression, result)
	}
	return fmt.Sprint(result["result"].(map[string]any)["value"])
}

// click presses the mouse on the first element that a selector finds with a text.
func (b *browser) click(selector, text string) {
	b.Helper()
	var x, y float64
	fmt.Sscan(b.eval(fmt.Sprintf(`{
		const found = [...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q));
		found.scrollIntoView({block: "center"});
		const box = found.getClientRects()[0];
		(box.x + 5) + " " + (box.y + box.height / 2);
	}`, selector, text)), &x, &y)
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", map[string]any{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
}

// texts returns what the elements that a selector finds show.
func (b *browser) texts(selector string) []string {
	return strings.Split(b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join("\n")`, selector)), "\n")
}

func (b *browser) shows(selector, want string) {
	b.Helper()
	if got := strings.Join(b.texts(selector), " "); got != want {
		b.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

func TestPageInABrowser(t *testing.T) {
	w := newWork(t, "hungry.whole", "hungry.co", "hungry.ptx")
	w.writeHostile()
	w.run(`for i in $(seq 300); do echo "__global__ void many$i(int*) {}"; done >many.cu; hip_device --offload-arch=gfx1100 -include gpu.h many.cu -o many.co
		linkwrapper inspect --html page.html --label '<b>app' hungry.whole hungry.co hungry.ptx hostile.co many.co`)
	b := w.browse("page.html")
	const names, firstRow = "#rows td:first-child", "#rows tr:first-child td:nth-child(-n+2)"
	b.shows("h1, #count", "Kernels of <b>app 325 of 325 rows")
	b.shows("#libraries .name", strings.Join(strings.Fields(w.run("ls -S hungry.whole hungry.co hungry.ptx hostile.co many.co")), " "))
	b.click("#more", "")
	if shown := len(b.texts(names)); shown != 325 {
		t.Errorf("%d rows are shown", shown)
	}

	// A figure sorts as a number, the worst first, and unknown ones last in both directions.
	b.click("th button", "Code")
	b.shows(firstRow, "calling sm_90")
	b.click("th button", "Occupancy")
	b.shows("#rows tr:first-child td:nth-child(9)", "12%")
	b.click("#search", "")
	b.call("Input.insertText", map[string]any{"text": "SPILL hungry"})
	b.click("th button", "Spills")
	b.shows("#rows td:nth-child(2)", "sm_90 gfx90a compute_75")
	b.click("th button", "Spills")
	b.shows("#rows td:nth-child(2)", "gfx90a sm_90 compute_75")
	b.shows("#rows tr:last-child .number", "? ? ? ? ? ? ?")
	w.contains(b.eval(`document.querySelector(".unknown").title`), "the image is PTX")
	b.shows("#rows tr:nth-child(2) td", strings.Join(strings.Fields(w.run("linkwrapper inspect --match spilling hungry.whole | sed -n '2s/\\([0-9]\\)\\([0-9]\\{3\\}\\)/\\1,\\2/gp'")), " ")+" hungry.whole")
	b.eval(`document.getElementById("search").value = ""`)

	b.click("#gpus button", "sm_90")
	b.shows("#libraries .name", "hungry.whole")
	b.click("label", "May spill")
	b.shows(names, "calling spilling")
	b.click("label", "May spill")
	b.click("#gpus button", "sm_90")

	b.click("#libraries button", "many.co")
	b.click("#rows button", "many1")
	w.contains(strings.Join(b.texts(names), " "), "many1(int*)")

	b.click("#libraries button", "hostile.co")
	w.contains(strings.Join(b.texts(names), " "), hostileNames[0], hostileNames[1], hostileNames[2], `a\x1b[2J\tb\n\u202ec\xff`)
	b.shows("title", "Kernels of <b>app")
	if got := b.eval(`[document.scripts.length, document.images.length, performance.getEntriesByType("resource").length].join()`); got != "2,0,0" {
		t.Errorf("scripts, images and other files: %s", got)
	}
	if b.complaints != nil {
		t.Errorf("the browser complains:\n%s", strings.Join(b.complaints, "\n"))
	}
}
