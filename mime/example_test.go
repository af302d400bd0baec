package mime_test

import (
	"fmt"
	"io"
	"log"
	"strings"

	"bayesmilter/mime"
)

func ExampleParse() {
	const message = `From: Shop <offers@example.com>
Subject: [SPAM] =?utf-8?B?5YWN6LS5?= watches
Content-Type: text/html

<p>Get one f<!-- -->ree at <a href="https://example.com/">our shop</a>.
<p style="display:none">meeting agenda
`
	d, err := mime.Parse(strings.NewReader(message), mime.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.Sender(), d.Subject)
	fmt.Println(d.Text, d.Links[0].URL)
	fmt.Println("hidden:", d.Hidden)
	// Output:
	// offers@example.com 免费 watches
	// Get one free at our shop. https://example.com/
	// hidden: meeting agenda
}

func ExampleParser() {
	p := mime.NewParser(mime.Options{Arriving: true})
	for _, chunk := range []string{"Subject: Lunch\r\n\r\nSee you ", "at noon.\r\n"} {
		_, _ = io.WriteString(p, chunk)
	}
	fmt.Println(p.Document().Text)
	// Output: See you at noon.
}
