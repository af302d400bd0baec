package load_test

import (
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestTextAfterAHugeAttachmentIsReadAndTheAttachmentIsNotHeld(t *testing.T) {
	t.Parallel()
	const size = 30 << 20
	daemon := testenv.NewDaemon(t, "")
	postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: daemon.Address})
	daemon.Start()
	mustScore(t, daemon)
	before := daemon.Memory("VmHWM")

	message := head + "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=part\n\n" +
		"--part\nContent-Type: application/pdf; name=a.pdf\nContent-Transfer-Encoding: base64\n\n" +
		strings.Repeat(strings.Repeat("QUJD", 19)+"\n", size/57) +
		// The test string is split, so only decoding this part can find it.
		"--part\nContent-Type: text/plain\nContent-Transfer-Encoding: quoted-printable\n\n" +
		testenv.GTUBE[:30] + "=\n" + testenv.GTUBE[30:] + "\n--part--\n"
	mail := postfix.Deliver(testenv.Envelope{}, message).AsSent()
	if score := mail.Header("X-Spam-Score"); score != "1000.0" {
		t.Errorf("the score is %s", score)
	}
	if string(mail.Without("X-Spam-Score", "X-Spam-Verdict")) != message {
		t.Error("the message was changed")
	}
	if grown := daemon.Memory("VmHWM") - before; grown > size/2 {
		t.Errorf("the daemon grew by %d MB", grown>>20)
	}
	checkPeak(t, daemon)
}
