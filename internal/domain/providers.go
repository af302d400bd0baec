package domain

import (
	"slices"
	"strings"
)

// publicProviders are listed by their label if they have many suffixes.
var publicProviders = slices.Sorted(strings.FieldsSeq(`gmail googlemail outlook hotmail live msn yahoo ymail rocketmail aol icloud me.com mac.com
	gmx web.de t-online.de freenet.de posteo mailbox.org mail.com email.com mail.ru inbox.ru list.ru bk.ru yandex rambler.ru
	proton.me protonmail pm.me tutanota tuta.com fastmail zoho.com zohomail hey.com freemail
	qq.com foxmail.com 163.com 126.com 139.com 189.cn yeah.net sina sohu.com aliyun.com tom.com 21cn.com 263.net
	naver.com daum.net hanmail.net orange.fr wanadoo.fr free.fr laposte.net sfr.fr libero.it virgilio.it seznam.cz wp.pl o2.pl
	uol.com.br bol.com.br rediffmail.com comcast.net verizon.net att.net sbcglobal.net earthlink.net btinternet.com`))

// IsPublicProvider reports whether anyone can have an address at a registered
// domain, which then says nothing of who writes. Features depend on the answer.
func IsPublicProvider(registered string) bool {
	label, _, _ := strings.Cut(registered, ".")
	_, byLabel := slices.BinarySearch(publicProviders, label)
	_, byName := slices.BinarySearch(publicProviders, registered)
	return byLabel || byName
}
