package corpus

import (
	"slices"
	"strings"
)

// maxTitleRows is how far down a header may be.
const maxTitleRows = 20

// The names of columns, as columnName spells them, the likeliest first.
var (
	textNames = []string{"text", "body", "message", "content", "comment", "sms", "msg", "emailtext", "messagetext", "messagebody", "v2",
		"正文", "内容", "內容", "文本", "短信内容", "邮件内容", "短信", "评论", "评论内容", "留言", "消息",
		"commenttext", "review", "tweet", "post", "sentence", "email", "mail", "邮件"}
	subjectNames = []string{"subject", "主题", "主旨", "标题"}
	labelNames   = []string{"label", "labels", "class", "isspam", "spam", "spamham", "hamspam", "spamorham", "category", "target", "type", "v1",
		"标签", "標籤", "类别", "類別", "分类", "类型", "是否垃圾"}
	dateNames   = []string{"date", "datetime", "timestamp", "sent", "received", "createdat", "日期", "时间", "時間", "发送时间", "time"}
	numberNames = []string{"id", "index", "no", "number", "序号", "编号"}
	hamNames    = []string{"ham", "isham", "notspam", "legit", "legitimate", "good", "ok", "正常", "是否正常"}
)

func columnName(cell string) string {
	if len(cell) > maxNameBytes {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" _-/#*:?", r) {
			return -1
		}
		return r
	}, fold(cell))
}

// findHeader returns the row above the data that names the most columns, or absent.
func findHeader(rows []record) int {
	header, most := absent, 0
	for i, r := range rows[:min(len(rows), maxTitleRows)] {
		l := layout{header: r}
		named := len(l.namedColumns())
		// "text,spam" is a header, although "spam" is a label too.
		if hasLabel(r) && (l.column(textNames) == absent || (named < 2 && l.column(hamNames) == absent)) {
			break
		}
		if len(r.cells) == 1 && (i > 0 || l.column(textNames) == absent) {
			continue // a text of one word, in a table of one column
		}
		if named > most {
			header, most = i, named
		}
	}
	return header
}

func hasLabel(r record) bool {
	return len(r.cells) > 1 && slices.ContainsFunc(r.cells, func(cell string) bool {
		_, ok := parseLabel(cell)
		return ok
	})
}

// column returns the column that has the likeliest of the names, or absent.
func (l *layout) column(names []string) int {
	found, rank := absent, len(names)
	for column, cell := range l.header.cells {
		if at := slices.Index(names[:rank], columnName(cell)); at >= 0 {
			found, rank = column, at
		}
	}
	return found
}

func (l *layout) namedColumns() []int {
	columns := []int{l.column(textNames), l.column(subjectNames), l.column(labelNames), l.column(dateNames)}
	return slices.DeleteFunc(columns, func(column int) bool { return column == absent })
}
