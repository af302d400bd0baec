package milter_test

import (
	"encoding/binary"
	"io"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bayesmilter/internal/testenv"
	"bayesmilter/milter"
)

func packet(code byte, data string) string {
	return string(append(binary.BigEndian.AppendUint32(nil, uint32(len(data)+1)), code)) + data
}

var (
	offer    = packet('O', "\x00\x00\x00\x06\x00\x00\x01\xff\x00\x1f\xff\xff")
	envelope = packet('M', "<a@example.org>\x00") + packet('R', "<b@example.test>\x00")
	content  = packet('L', "Subject\x00Hi\x00") + packet('N', "") + packet('B', "Hello\r\n")
	end      = packet('E', "")
	quit     = packet('Q', "")
	accepted = packet('h', "X-Mark\x00seen\x00") + packet('a', "")
)

// dial opens a connection and sends it raw bytes.
func (f *fixture) dial(stream string) *net.TCPConn {
	f.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(f.address, "inet:"))
	testenv.Check(f.t, err)
	f.t.Cleanup(func() { conn.Close() })
	testenv.Check(f.t, conn.SetDeadline(time.Now().Add(testenv.Patience)))
	_, _ = io.WriteString(conn, stream) // the server may hang up before the end
	return conn.(*net.TCPConn)
}

// answers reads until the server hangs up.
func answers(t testing.TB, conn net.Conn) string {
	t.Helper()
	all, err := io.ReadAll(conn)
	if timeout, ok := err.(net.Error); ok && timeout.Timeout() { //nolint:errorlint // Read does not wrap
		t.Fatal("the server did not hang up")
	}
	return string(all)
}

func TestBrokenPeerIsDroppedAndLogged(t *testing.T) {
	for name, stream := range map[string]string{
		"another protocol":      "GET / HTTP/1.1\r\n\r\n",
		"no negotiation":        envelope + content + end,
		"short negotiation":     packet('O', "\x00\x00\x00\x06"),
		"no actions on offer":   packet('O', "\x00\x00\x00\x06\x00\x00\x00\x00\x00\x1f\xff\xff"),
		"second negotiation":    offer + offer,
		"empty packet":          offer + "\x00\x00\x00\x00",
		"oversized packet":      offer + "\x7f\xff\xff\xffB",
		"unknown command":       offer + packet('?', ""),
		"connect cut short":     offer + packet('C', "host\x004"),
		"connect of one string": offer + packet('C', "host"),
		"empty macro":           offer + packet('D', ""),
		"header without value":  offer + envelope + packet('L', "Subject"),
		"header after the body": offer + envelope + content + packet('L', "X-Mark\x00late\x00") + end,
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, marked)
			answers(t, f.dial(stream))
			if log := f.log.String(); !strings.Contains(log, "not the milter protocol") || len(f.sightings()) > 0 {
				t.Errorf("the filter saw %v, and the log is %q", f.sightings(), log)
			}
			f.mustServe()
		})
	}
}

func TestPeerMayVanishAtAnyByte(t *testing.T) {
	f := serve(t, marked)
	stream := offer + envelope + content + end
	for cut := range len(stream) {
		conn := f.dial(stream[:cut])
		testenv.Check(t, conn.SetLinger(cut%2-1)) // by turns a reset and an orderly close
		conn.Close()
	}
	f.mustServe()
	f.awaitConnections(0)
	if n := len(f.sightings()); n != 1 {
		t.Errorf("%d messages were decided, want only the whole one", n)
	}
}

func TestOddButClearStreamsAreServed(t *testing.T) {
	huge := strings.Repeat("x", 200_000)
	for name, c := range map[string]struct{ stream, want string }{
		"no envelope":       {content + end, "Subject: Hi\r\n\r\nHello\r\n"},
		"no content":        {envelope + end, "\r\n"},
		"no end of header":  {envelope + packet('L', "A\x00b\x00") + packet('B', "c") + end, "A: b\r\n\r\nc"},
		"body with its end": {envelope + content + packet('E', "Bye\r\n"), "Subject: Hi\r\n\r\nHello\r\nBye\r\n"},
		"abort in the body": {envelope + content + packet('A', "") + envelope + packet('B', "new") + end, "\r\nnew"},
		"MAIL in the body":  {envelope + content + envelope + packet('B', "new") + end, "\r\nnew"},
		"huge packets":      {envelope + packet('L', "A\x00"+huge+"\x00") + packet('B', huge) + end, "A: " + huge + "\r\n\r\n" + huge},
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, marked)
			if got := answers(t, f.dial(offer+c.stream+quit)); !strings.HasSuffix(got, accepted) {
				t.Errorf("the answers were %q", got)
			}
			if got := f.last().content; got != c.want {
				t.Errorf("the filter saw %.80q, want %.80q", got, c.want)
			}
		})
	}
}

func TestNoOrderOfPacketsHarmsTheServer(t *testing.T) {
	f := serve(t, marked)
	anyPacket := rapid.Custom(func(t *rapid.T) string {
		code := rapid.SampledFrom([]byte("DCHMRTLLNBBEA")).Draw(t, "code")
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"\x00", "\x00", "4", "6", "E", "i", "X-Mark", "\n"}), 0, 8).Draw(t, "data")
		return packet(code, strings.Join(parts, ""))
	})
	rapid.Check(t, func(rt *rapid.T) {
		conn := f.dial(offer + strings.Join(rapid.SliceOf(anyPacket).Draw(rt, "packets"), "") + quit)
		defer conn.Close()
		answers(t, conn)
		if f.Failures() > 0 {
			rt.Fatal(f.log.String())
		}
		f.mustServe()
	})
	f.awaitConnections(0)
}

func TestMessageIsNotHeld(t *testing.T) {
	const size = 32 << 20
	header, chunk := []byte(packet('L', "X-Filler\x00"+strings.Repeat("x", 100)+"\x00")), []byte(packet('B', strings.Repeat("x", 65535)))
	headers := []byte(strings.Repeat(string(header), 512))
	f := serveFilter(t, func(*milter.Message) milter.Scan {
		return milter.Scan{Remove: marks, Content: io.Discard, Respond: responding(marked)}
	})

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	conn := f.dial(offer + envelope)
	for _, piece := range [][]byte{headers, chunk} {
		for range size / 2 / len(piece) {
			_, err := conn.Write(piece)
			testenv.Check(t, err)
		}
	}
	_, err := io.WriteString(conn, end+quit)
	testenv.Check(t, err)
	got := answers(t, conn)
	runtime.ReadMemStats(&after)

	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/32 || !strings.HasSuffix(got, accepted) {
		t.Errorf("a message of %d bytes allocated %d, and the answers were %q", size, allocated, got)
	}
}
