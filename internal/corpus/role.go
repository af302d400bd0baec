package corpus

import (
	"encoding/base64"
	"regexp"
	"strings"
	"unicode"

	utf16 "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

// A Role is what a folder is for, by its name. Most are the special uses of RFC 6154.
type Role uint8

// The roles.
const (
	Archive  Role = iota // any folder that its owner files mail in
	Inbox                // where mail arrives
	NotJunk              // named for holding ham
	Junk                 // named for holding spam
	Doubtful             // its name only mentions spam, as "Spam reports" does
	Trash                // may hold either class
	Drafts               // also templates, notes and whatever else was never sent
	Sent                 // copies of outgoing mail
)

// roles has what clients and servers call the special folders, by [nameKey].
//
//nolint:misspell // it is not English
var roles = indexNames(map[Role]string{
	Inbox: `inbox, posteingang, boîte de réception, bandeja de entrada, recibidos, posta in arrivo, caixa de entrada, postvak in,
		входящие, 收件箱, 收件匣, 受信トレイ, 받은편지함`,
	Junk: `junk, junk mail, junk email, junk folder, junk box, spam, spams, spam mail, spam email, spam box, spam folder, bulk mail,
		caught spam, probably spam, missed spam, learn spam, is spam, confirmed spam, phishing,
		spamverdacht, unerwünscht, unerwünschte email, spam verdacht, indésirables, indésirable, courrier indésirable,
		courriers indésirables, éléments indésirables, pourriel, pourriels, no deseado, correo no deseado, correo basura,
		indesiderata, posta indesiderata, lixo eletrônico, lixo electrónico, email de lixo, correio não solicitado, correu brossa,
		ongewenst, ongewenste email, ongewenste mail, ongewenste post, skräppost, skräp, søppelpost, uønsket, uønsket post, uønsket epost,
		uønsket mail, roskaposti, ruslpóstur, rämpspost, rämps, mēstules, nevēlamais epasts, šlamštas, brukalas, nepageidaujamas el paštas,
		wiadomości śmieci, niechciane, nevyžádaná pošta, nevyžádaná, nevyžiadaná pošta, levélszemét, kéretlen, email nedorit, nesolicitate,
		neželjena pošta, neželena pošta, bezvrijedna epošta, neželjena epošta, önemsiz, önemsiz eposta, gereksiz, gereksiz eposta, istenmeyen,
		istenmeyen eposta, zabor posta, sothach, ανεπιθύμητα, ανεπιθύμητη αλληλογραφία, спам, нежелательная почта, небажана пошта,
		нежелана поща, нежељена пошта, דואר זבל, ספאם, البريد العشوائي, البريد غير الهام, بريد إلكتروني غير هام, الرسائل غير المرغوب فيها,
		غير مرغوب فيه, هرزنامه, स्पैम, जंक, जंक ईमेल, อีเมลขยะ, จดหมายขยะ, สแปม, thư rác, email sampah, emel remeh,
		垃圾邮件, 垃圾郵件, 垃圾邮件箱, 垃圾电子邮件, 垃圾電子郵件, 垃圾信件, 垃圾信件匣, 垃圾信, 垃圾箱, 垃圾,
		迷惑メール, 迷惑メールフォルダ, スパム, 스팸, 스팸함, 스팸 메일, 스팸 메일함, 스팸 편지함, 정크, 정크 메일`,
	Trash: `trash, trash can, deleted, deleted items, deleted messages, deleted mail, bin, recycle bin, wastebasket, expunged,
		papierkorb, gelöscht, gelöschte elemente, gelöschte objekte, gelöschte nachrichten, corbeille, éléments supprimés, messages supprimés,
		papelera, elementos eliminados, eliminados, cestino, posta eliminata, lixeira, lixo, itens excluídos, itens eliminados, paperera,
		prullenbak, prullenmand, verwijderde items, papperskorg, papperskorgen, borttaget, borttagna objekt, papirkurv, slettet post,
		slettede elementer, roskakori, poistetut, prügikast, kosz, elementy usunięte, koš, kôš, odstraněná pošta, kuka, törölt elemek,
		coș de gunoi, elemente șterse, smeće, çöp, çöp kutusu, silinmiş öğeler, κάδος απορριμμάτων, διαγραμμένα, корзина, удаленные, удалённые,
		кошик, видалені, кошче, אשפה, פריטים שנמחקו, المهملات, سلة المهملات, العناصر المحذوفة, ถังขยะ, thùng rác, sampah,
		已删除, 已删除邮件, 已删除的邮件, 已删除项目, 已刪除, 已刪除郵件, 刪除的郵件, 废件箱, 废纸篓, 回收站, 垃圾桶, 垃圾筒,
		ゴミ箱, ごみ箱, 削除済みアイテム, 휴지통, 지운 편지함`,
	Drafts: `drafts, draft, templates, outbox, unsent messages, notes, chat, chats, calendar, contacts, tasks, journal, sync issues,
		entwürfe, vorlagen, postausgang, notizen, brouillons, boîte d'envoi, borradores, bozze, rascunhos, esborranys, concepten, utkast, kladder,
		luonnokset, mustandid, kopie robocze, wersje robocze, szkice, koncepty, piszkozatok, ciorne, schițe, skice, taslaklar, πρόχειρα,
		черновики, исходящие, чернетки, чернови, טיוטות, المسودات, مسودات, ฉบับร่าง, thư nháp, draf, 草稿, 草稿箱, 草稿夹, 草稿匣, 发件箱, 寄件匣,
		下書き, 임시 보관함`,
	Sent: `sent, sent items, sent messages, sent mail, gesendet, gesendete elemente, gesendete objekte, gesendete nachrichten,
		envoyés, éléments envoyés, messages envoyés, enviados, enviadas, elementos enviados, itens enviados, enviats, inviata, inviati,
		posta inviata, verzonden, verzonden items, skickat, skickade, sendt, sendt post, sendte elementer, lähetetyt, saadetud, wysłane,
		elementy wysłane, odeslané, odeslaná pošta, odoslané, elküldött, elküldött elemek, trimise, elemente trimise, poslano, gönderilmiş,
		gönderilenler, gönderilmiş öğeler, απεσταλμένα, отправленные, надіслані, изпратени, נשלח, דואר יוצא, פריטים שנשלחו, المرسلة,
		البريد المرسل, العناصر المرسلة, ส่งแล้ว, đã gửi, thư đã gửi, terkirim, 已发送, 已发送邮件, 已发邮件, 已傳送, 已寄出, 寄件備份,
		送信済み, 送信済みアイテム, 送信済みメール, 送信済みトレイ, 보낸 편지함`,
})

var (
	mentionsHam  = wholeWords(`ham|(not|non|no|kein)[ _-]?(spam|junk)`, `正常|非垃圾|不是垃圾`)
	mentionsJunk = wholeWords(`[a-z]*spams?|junk|(spam|junk)(e?mails?|box|bucket|filter|folder|ordner|trap)|`+
		`bulk|quarantined?|virus|infected|abuse|phish(ing)?|scams?|unwanted|blocked|blacklist(ed)?|trash|deleted`,
		`ind[eé]sirable|pourriel|no deseado|indesiderat|unerwünscht|ongewenst|垃圾|迷惑|спам|스팸|广告邮件|病毒`)
	shifted     = regexp.MustCompile(`&[A-Za-z0-9+,]*-`)
	fileEndings = regexp.MustCompile(`(?i)(\.(mbox|mbx|sbd))?(\.(gz|bz2|zst))?$`)
)

// wholeWords matches the words as whole words, and the others anywhere.
func wholeWords(words, others string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z])(` + words + `)($|[^a-z])|` + others)
}

func indexNames(lists map[Role]string) map[string]Role {
	index := map[string]Role{}
	for role, list := range lists {
		for name := range strings.SplitSeq(list, ",") {
			index[nameKey(name)] = role
		}
	}
	return index
}

// nameKey keeps a name's letters, without case or accents, so that "Junk
// E-mail" is "junk_email" and "Spam 2023" is "Spam".
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(name))
}

// levelsOf returns the folder names that a file's name stands for. Only
// Maildir++, whose names start with a dot, puts several in one.
func levelsOf(file string) []string {
	file = decodeUTF7(fileEndings.ReplaceAllString(file, ""))
	if levels, ok := strings.CutPrefix(file, "."); ok {
		return strings.Split(levels, ".")
	}
	return []string{file}
}

// decodeUTF7 reads IMAP's modified UTF-7 (RFC 3501, 5.1.3), in which Dovecot
// and Courier keep names on disk.
func decodeUTF7(name string) string {
	return shifted.ReplaceAllStringFunc(name, func(run string) string {
		if run == "&-" {
			return "&"
		}
		units, err := base64.RawStdEncoding.DecodeString(strings.ReplaceAll(run[1:len(run)-1], ",", "/"))
		if err != nil || len(units)%2 != 0 {
			return run
		}
		text, _ := utf16.UTF16(utf16.BigEndian, utf16.IgnoreBOM).NewDecoder().Bytes(units) // it replaces what it cannot read
		return string(text)
	})
}

// roleOf gives the role of a folder, from its name and those above it. A folder
// has its parent's role unless its own name says otherwise, and nothing comes
// back out of the trash.
func roleOf(levels []string) Role {
	role := Archive
	for i, name := range levels {
		own, special := roles[nameKey(name)]
		switch {
		case role == Trash:
		case special && own != Inbox:
			role = own
		case special && role == Archive && i == len(levels)-1:
			role = Inbox
		case mentionsHam.MatchString(name):
			role = NotJunk
		case mentionsJunk.MatchString(name) && role != Junk:
			role = Doubtful
		case role == Junk && nameKey(name) != "":
			role = Doubtful // "Junk/2023" is spam, but "Junk/Keep" may not be
		}
	}
	return role
}
