package corpus

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"bayesmilter/internal/testenv"
)

// readRows gives "label text" for each row that is not skipped.
func readRows(table, encoding string, needLabel bool) (rows []string, dates []time.Time, err error) {
	err = readTable(file{path: "t.csv", labelled: needLabel, encoding: encoding}, strings.NewReader(table), func(e entry) error {
		if e.Skip == "" {
			label := "-"
			if e.Labelled {
				label = e.Label.String()
			}
			rows, dates = append(rows, label+" "+e.row.text), append(dates, e.row.date)
		}
		return nil
	})
	return rows, dates, err
}

func expectRows(t *testing.T, table, encoding string, needLabel bool, want ...string) {
	t.Helper()
	got, _, err := readRows(table, encoding, needLabel)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%.200q:\n got %.200q, %v\nwant %.200q", table, got, err, want)
	}
}

func encode(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := e.NewEncoder().String(text)
	testenv.Check(t, err)
	return encoded
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for _, table := range []string{
		"text,label\n\"win, now\",spam\n明天见,ham\n",
		"\"win, now\",spam\n明天见,ham",
		"win, now,1\n明天见,0\n",
		"SPAM,win, now\nHam,明天见\n",
		"\ufeffLabel;Text\r\n1;win, now\r\n0;明天见\r\n",
		"sep=;\r\nText;Label\r\nwin, now;TRUE\r\n明天见;FALSE\r\n",
		"内容\t标签\rwin, now\t垃圾\r明天见\t正常\r",
		"spam\twin, now\nham\t明天见\n",
		"text|label\nwin, now|ｓｐａｍ\n明天见|０\n",
		"Export of messages,\nMade:,2024-01-31\n,\ntext,label\n\n\"win, now\",spam\n,\n明天见,ham\n,\n\n",
		"My messages\n\n\"win, now\",spam\n明天见,ham\n",
		"# Exported today\n\"win, now\",spam\n明天见,ham\n",
		"sep=;\nwin, now;spam\n明天见;ham\n",
		"编号,评论内容,是否垃圾\n1,\"win, now\",是\n2,明天见,否\n",
		"review,label\n\"win, now\",Spam\n明天见,Not-Spam\n",
		"v1,v2,,,\nspam,win, now,,\nham,明天见,,,\n",
		"text,spam\n\"win, now\",1\n明天见,0\n",
		",label,text,label_num\n0,spam,\"win, now\",1\n1,ham,明天见,0\n",
		"id,Nachricht,class\n1,\"win, now\",1.0\n2,明天见,0.0\n",
		"\"win, now\",1.000e+00\n明天见,0.000e+00\n",
		" text , label \n \"win, now\" , spam \n 明天见 , ham \n",
		",text,label\n,\"win, now\",spam\n,明天见,ham\n",
		"text,label\n\"win, now\",spam\ntext,label\n明天见,ham\n",
		"type,text,label\nsms,\"win, now\",spam\nsms,明天见,ham\n",
		"7,spam,\"win, now\"\n8,ham,明天见\n",
		"0,spam,\"win, now\"\n1,ham,明天见\n2,ham,\n",
		encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "text\tlabel\r\nwin, now\tspam\r\n明天见\tham\r\n"),
	} {
		expectRows(t, table, "", true, "spam win, now", "ham 明天见")
	}
}

func TestEncodingReadsGBKAndYieldsToAByteOrderMark(t *testing.T) {
	const table = "免费𠀀,垃圾\n明天见,正常\n"
	expectRows(t, encode(t, simplifiedchinese.GB18030, table), "GBK", true, "spam 免费𠀀", "ham 明天见")
	expectRows(t, "\ufeff"+table, "gbk", true, "spam 免费𠀀", "ham 明天见")
}

func TestAStrayQuoteSwallowsNoRows(t *testing.T) {
	expectRows(t, "ham\t\"Hi\" he said\nham\t\"never closed\nspam\t5\" disks\nham\t\"two\r\n\"\"lines\"\"\"\nham\t\"last\n", "", true,
		`ham "Hi" he said`, `ham "never closed`, `spam 5" disks`, "ham two\n\"lines\"", `ham "last`)
	expectRows(t, "ham\t\"never closed\nspam\tbuy\nham\tas they say\"\n", "", true, `ham "never closed`, "spam buy", `ham as they say"`)
}

func TestTextsThatLookLikeNamesOrLabelsAreRows(t *testing.T) {
	expectRows(t, "spam,buy\nham,message\nham,no\nham,text\n", "", true, "spam buy", "ham message", "ham no", "ham text")
}

func TestASubjectColumnIsReadAboveTheText(t *testing.T) {
	expectRows(t, "Subject,Message,Spam/Ham\nlunch,at noon?,ham\nprize,,spam\n", "", true, "ham lunch\nat noon?", "spam prize")
}

func TestFaultyTablesNameTheCause(t *testing.T) {
	gbk := encode(t, simplifiedchinese.GBK, "免费,垃圾\n")
	for _, test := range []struct{ table, encoding, want string }{
		{"text,label\n\"two\nlines\",spam\nhi,maybe\n", "", `t.csv:4: "maybe" is not a label`},
		{"hi,maybe\nbuy,spam\n", "", `t.csv:1: "maybe" is not a label`},
		{"Nachricht,Klasse\nbuy,spam\n", "", `name the columns "text" and "label"`},
		{"hi,\nbuy,spam\n", "", "t.csv:1: the row has no label"},
		{"Title\n\nhi\nthere\nbuy,spam\n", "", "t.csv:3: the row has no label"},
		{"hi\nspam\tbuy\n", "", "if it is a title, leave an empty row below it"},
		{"buy,1\nhi,2\n", "", `t.csv:2: "2" is not a label`},
		{"buy,1\nhi,-1\n", "", `t.csv:2: "-1" is not a label`},
		{"text,label\nbuy,spam\nhi\n", "", "t.csv:3: the row has no label"},
		{"text,label\nbuy,bad\nhi,good\n", "", `t.csv:2: "bad" is not a label`},
		{"id,text,label\n1,buy,bad\n", "", `t.csv:2: "bad" is not a label`},
		{"buy now\nhello\n", "", "no column holds labels"},
		{"text,is_ham\nbuy,0\nhi,1\n", "", "1 seems to mean ham"},
		{"内容,是否正常\n买,否\n好,是\n", "", "1 seems to mean ham"},
		{"buy,1,0\nhi,0,1\n", "", "columns 2 and 3 both look like labels"},
		{"hi,ham\n" + gbk, "", "t.csv:2: the text is not UTF-8: name its encoding, such as --encoding gbk"},
		{gbk, "utf-8", "--encoding gbk"},
		{strings.Repeat("hello there,ham\n", sampleBytes/15) + gbk, "", "--encoding gbk"},
		{"h\x00i\x00,\x001\x00\n\x00", "", "--encoding utf-16le"},
		{"好,spam\n", "gbk", "not in the encoding that --encoding names"},
		{"PK\x03\x04\x14", "", "save the sheet as CSV"},
		{"hi,ham\n" + strings.Repeat("x", maxRecordBytes) + ",spam\n", "", "t.csv:2: the row is longer than 8 MB"},
		{"text,label,date\nhi,ham,01/02/2024\n", "", `t.csv:2: the date "01/02/2024" may have the day or the month first`},
		{"text,label,date\nhi,ham,soon\n", "", `t.csv:2: "soon" is not a date`},
	} {
		_, _, err := readRows(test.table, test.encoding, true)
		expectError(t, err, test.want)
	}
}

func TestDatesAsPeopleWriteThem(t *testing.T) {
	day := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	noon := day.Add(12 * time.Hour)
	for cell, want := range map[string]time.Time{
		"": {}, "2024-01-31": day, "2024/1/31": day, "2024年1月31日": day, "31.01.2024": day, "31/01/2024": day, "1/31/24": day,
		"31 Jan 2024": day, "31-Jan-24": day, "January 31, 2024": day, "20240131": day, "45322": day,
		"2024-01-31T20:00:00+08:00": noon, "2024-01-31 12:00:00.000": noon, "2024/1/31 12:00": noon, "1/31/2024 12:00 pm": noon,
		"Wed, 31 Jan 2024 13:00:00 +0100": noon, "1706702400": noon, "1706702400000": noon, "45322.5": noon,
	} {
		_, dates, err := readRows("date\ttext\tlabel\n"+cell+"\thi\tham\n", "", true)
		if err != nil || !dates[0].Equal(want) {
			t.Errorf("%q: got %v, %v; want %v", cell, dates, err, want)
		}
	}
}

func TestOneClearDateSettlesTheOthersAndReachesTheDocument(t *testing.T) {
	enter(t, map[string]string{"t.csv": "01/02/2024,hi,ham\n13/02/2024,buy,spam\n14/02/2024,,spam\n"})
	items, err := read(Sources{CSV: []string{"t.csv"}})
	testenv.Check(t, err)
	expect(t, items, "t.csv:1 ham", "t.csv:2 spam", "t.csv:3 spam (empty)")
	if d := items[0].Document; d.Text != "hi" || !d.Date().Equal(time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("text %q, date %v", d.Text, d.Date())
	}
}

func TestTextsNeedNoLabels(t *testing.T) {
	expectRows(t, "Hello, world\n\"Hi, there\"\nsure, no\n", "", false, "- Hello, world", "- Hi, there", "- sure, no")
	expectRows(t, "Hello\nThanks, received\nSure, any time\n", "", false, "- Hello", "- Thanks, received", "- Sure, any time")
	expectRows(t, "Nachricht,Date\nHallo,2024-01-31\n", "", false, "- Hallo")
	expectRows(t, "text\nHello, world\nmessage\n", "", false, "- Hello, world", "- message")
	expectRows(t, "id;comment;date\n1;Hello, world;soon\n0;Hi;\n", "", false, "- Hello, world", "- Hi")
	expectRows(t, "text,label\nbuy,spam\nhi,\n", "", false, "spam buy", "- hi")
	expectRows(t, "buy,spam\nhi,ham\n", "", false, "spam buy", "ham hi")
	_, err := collect(Texts("nowhere.csv", ""))
	expectError(t, err, "nowhere.csv")
}

// roundTrip writes the texts as encoding/csv does, and expects them back.
func roundTrip(t rapid.TB, texts []string, separator rune, header, labelFirst bool) {
	var table strings.Builder
	w := csv.NewWriter(&table)
	w.Comma = separator
	write := func(cells ...string) {
		if labelFirst {
			slices.Reverse(cells)
		}
		_ = w.Write(cells) // to memory
	}
	if header {
		write("text", "label")
	}
	var want []string
	for i, text := range texts {
		text, label := "<"+text+">", []string{"spam", "ham"}[i%2]
		write(text, label)
		want = append(want, label+" "+unixLines(text))
	}
	w.Flush()
	if got, _, err := readRows(table.String(), "", true); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%q:\n got %q, %v\nwant %q", table.String(), got, err, want)
	}
}

func TestAnyTextsSurviveATable(t *testing.T) {
	piece := rapid.SampledFrom([]string{",", ";", "\t", "|", `"`, "\n", "\r\n", " ", "word", "字"})
	text := rapid.Map(rapid.SliceOf(piece), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		roundTrip(t, rapid.SliceOfN(text, 1, 8).Draw(t, "texts"), rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator"),
			rapid.Bool().Draw(t, "header"), rapid.Bool().Draw(t, "labelFirst"))
	})
}

func FuzzTable(f *testing.F) {
	f.Add("Title\ntext,label,date\n\"a \"\"b\"\"\nc\",spam,2024-01-31\nd,e,ham,1/31/24 3:04 PM\n")
	f.Add("\ufeff垃圾\t\"open\r正常\tb\r")
	f.Fuzz(func(t *testing.T, table string) {
		for _, needLabel := range []bool{true, false} {
			rows, _, _ := readRows(table, "", needLabel)
			for _, row := range rows {
				if !utf8.ValidString(row) || (needLabel && row[0] == '-') {
					t.Errorf("got the row %q", row)
				}
			}
		}
		if utf8.ValidString(table) && !strings.ContainsRune(table, 0) {
			roundTrip(t, []string{table, "next"}, ',', true, false)
		}
	})
}
