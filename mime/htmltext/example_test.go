package htmltext_test

import (
	"fmt"

	"bayesmilter/mime/htmltext"
)

func ExampleRead() {
	page := htmltext.Read(`<style>.x { display: none }</style>
		<p>Fr<span class="x">minutes</span>ee <a href="https://example.com/">watches</a>`, new(htmltext.Budget))
	fmt.Println("text:", page.Text)
	fmt.Println("hidden:", page.Hidden)
	fmt.Println("link:", page.Links[0].URL)
	// Output:
	// text: Free watches
	// hidden: minutes
	// link: https://example.com/
}
