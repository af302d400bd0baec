package load_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"bayesmilter/internal/testenv"
)

func packet(command byte, data string) []byte {
	return append(append(binary.BigEndian.AppendUint32(nil, uint32(len(data)+1)), command), data...)
}

func TestManyLargeMailsThatEndAtOnceAreAllScoredInBoundedMemory(t *testing.T) {
	const connections = 400
	var body strings.Builder
	body.WriteString("--b\r\nContent-Type: text/html\r\n\r\n")
	for n := 0; body.Len() < 150e3; n++ {
		fmt.Fprintf(&body, "<p style='color:#333'>Item %d of the <a href='https://example.org/%[1]d'>list%[1]d</a> is here.</p>\r\n", n)
	}
	body.WriteString(testenv.GTUBE + "\r\n")
	mail := slices.Concat([]byte(offer), packet('M', "<>\x00"), packet('R', "<user@example.test>\x00"),
		packet('L', "Content-Type\x00multipart/mixed; boundary=b\x00"), packet('N', ""))
	for chunk := range slices.Chunk([]byte(body.String()), 65535) {
		mail = append(mail, packet('B', string(chunk))...)
	}

	daemon := testenv.StartDaemon(t, "")
	var conns []net.Conn
	for range connections {
		conn := testenv.Must(net.Dial("tcp", strings.TrimPrefix(daemon.Address, "inet:")))
		defer conn.Close()
		testenv.Must(conn.Write(mail))
		conns = append(conns, conn)
	}
	mustScore(t, daemon)
	var ending sync.WaitGroup
	for _, conn := range conns {
		ending.Go(func() {
			testenv.Must(conn.Write(append(packet('E', ""), packet('Q', "")...)))
			if answer, err := io.ReadAll(conn); err != nil || !bytes.Contains(answer, []byte("X-Spam-Score\x001000.0")) {
				t.Errorf("the answer is %q (%v)", answer, err)
			}
		})
	}
	ending.Wait()
	checkPeak(t, daemon)
}
