package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"bayesmilter/classify"
	"bayesmilter/internal/policy"
)

// A setting is one key of the file. Reading, printing and comparing configs all
// go through the one list of them.
type setting struct {
	key     key
	example string // a good value, shown beside a bad one
	restart bool   // a reload does not apply it
	value
}

func set(name, example string, v value) setting {
	return setting{key: strings.Split(name, "."), example: example, value: v}
}

func (s setting) atStart() setting {
	s.restart = true
	return s
}

func (s setting) name() string { return s.key[len(s.key)-1] }

func (s setting) hint() string { return fmt.Sprintf("write it like %s = %s", s.name(), s.example) }

const maxDays = 36_500

// settings returns every key, bound to c's fields, in the order of the manual.
func (c *Config) settings() []setting {
	p, learning, features := &c.Policy, &c.Learning, &c.Features
	checkFeatures := func() error { return features.Validate() }
	return slices.Concat([]setting{
		set("listen", `"inet:127.0.0.1:8897"`, parsed(&c.Listen, orOff(c.milterAddress))).atStart(),
		set("socket_mode", `"0660"`, permissions(&c.SocketMode)).atStart(),
		set("socket_group", `"postfix"`, parsed(&c.SocketGroup, orOff(word))).atStart(),
		set("state_dir", `"/var/lib/bayesmilter"`, parsed(&c.StateDir, c.path)).atStart(),
	}, modeSettings(nil, &p.Rule), []setting{
		set("trusted_networks", `["192.0.2.0/24"]`, list(&p.TrustedNetworks, policy.ParseNetwork)),
		set("authserv_id", `"mx.example.org"`, parsed(&p.AuthservID, orOff(word))),
		set("header_prefix", `"X-Bayes-"`, parsed(&p.HeaderPrefix, headerPrefix)),
		set("subject_tag", `"[SPAM]"`, parsed(&p.SubjectTag, subjectTag)),
		set("fallback_charset", `"big5"`, text(&c.Reading.FallbackCharset).then(func() error { return c.Reading.Validate() })),
	}, thresholdSettings(key{"actions"}, &p.Thresholds), []setting{
		set("actions.blocked", `"quarantine"`, parsed(&p.Blocked, blockedAction)),
		set("actions.reject_reply", `"550 5.7.1 Message refused as spam"`, parsed(&p.Reply, policy.ParseReply)),
	}, c.listSettings(""), c.signalSettings(), []setting{
		set("features.dictionary", `"words.txt"`, parsed(&c.vocabulary.dictionary, orOff(c.path)).then(c.readDictionary)),
		set("features.general_stop_words", "true", boolean(&features.GeneralStopWords)),
		set("features.stop_words", `["regards"]`, list(&c.vocabulary.stopWords, verbatim).then(c.mergeStopWords)),
		set("features.stop_words_file", `"stop.txt"`, parsed(&c.vocabulary.stopWordsFile, orOff(c.path)).then(c.readStopWords)),
		set("features.ignore", `["received:*"]`, list(&features.Ignore, verbatim).then(checkFeatures)),
		set("features.smoothing", "0.75", number(&features.Smoothing).then(checkFeatures)),
		set("features.prior", "0.5", number(&features.Prior).then(checkFeatures)),
		set("features.min_documents", "2", whole(&features.MinDocuments, 0, 1e6).then(checkFeatures)),
		set("features.max_document_share", "0.9", number(&features.MaxDocumentShare).then(checkFeatures)),

		set("learning.max_lessons", "100000", whole(&learning.MaxLessons, classify.ReadyAt, 1e8)),
		set("learning.max_size", `"2 GB"`, size(&learning.MaxSize)),
		set("learning.max_age_days", "730", whole(&learning.MaxAgeDays, 0, maxDays)),
		set("learning.auto_learn_days", "7", whole(&learning.AutoLearnDays, 0, maxDays)),
		set("learning.report_socket", `"/run/bayesmilter/report.sock"`, parsed(&learning.ReportSocket, orOff(c.socketPath))).atStart(),
		set("learning.report_group", `"vmail"`, parsed(&learning.ReportGroup, orOff(word))).atStart(),

		set("history.days", "30", retention(&c.History.Days)),
		set("history.max_size", `"1 GB"`, size(&c.History.MaxSize)),
		set("history.keep_text", `"doubtful"`, parsed(&c.History.KeepText, oneOf("doubtful", "all", "none"))),

		set("limits.connections", "2048", whole(&c.Limits.Connections, 1, 1e6)),

		set("quarantine.digest_from", `"postmaster@example.org"`, parsed(&c.Quarantine.DigestFrom, orOff(digestSender))),
		set("quarantine.digest_language", `"zh"`, parsed(&c.Quarantine.DigestLanguage, oneOf("en", "zh"))),
		set("quarantine.keep_days", "30", whole(&c.Quarantine.KeepDays, 0, maxDays)),

		set("postfix.config_dir", `"/etc/postfix"`, parsed(&c.Postfix.ConfigDir, orOff(c.path))),
		set("postfix.helper_socket", `"/run/bayesmilter-helper.sock"`, parsed(&c.Postfix.HelperSocket, orOff(c.socketPath))).atStart(),

		set("console.listen", `"127.0.0.1:8898"`, parsed(&c.Console.Listen, orOff(consoleAddress))).atStart(),

		set("cluster.url", `"redis://127.0.0.1:6379"`, parsed(&c.Cluster.URL, orOff(redisURL))).atStart(),
		set("cluster.password_file", `"redis-password"`, parsed(&c.Cluster.PasswordFile, orOff(c.path))).atStart(),
		set("cluster.ca_file", `"redis-ca.pem"`, parsed(&c.Cluster.CAFile, orOff(c.path))).atStart(),
		set("cluster.allow_plaintext", "true", boolean(&c.Cluster.AllowPlaintext)).atStart(),
	})
}

func (c *Config) readSettings(f *file) error { return readTable(f, nil, c.settings()) }

// readTable reads the table at k, which may hold only the known settings and
// their tables.
func readTable(f *file, k key, known []setting) error {
	for _, name := range f.names(k) {
		k := k.with(name)
		if slices.Equal(k, key{recipientsTable}) {
			continue // read last, since its rules build on the others
		}
		i := slices.IndexFunc(known, func(s setting) bool { return len(s.key) >= len(k) && slices.Equal(s.key[:len(k)], k) })
		if i < 0 {
			return f.errorAt(k, unknown(k, known))
		}
		s := known[i]
		if len(s.key) > len(k) {
			if _, ok := f.get(k).(table); !ok {
				return f.errorAt(k, fmt.Errorf("this is a table; write [%s] on a line, and its keys below", k))
			}
			if err := readTable(f, k, known); err != nil {
				return err
			}
		} else if err := s.read(f.get(k)); err != nil {
			if _, ok := errors.AsType[typeError](err); ok {
				err = fmt.Errorf("%w; %s", err, s.hint())
			}
			return f.errorAt(k, err)
		}
	}
	return nil
}
