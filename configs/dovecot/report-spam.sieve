# A user put a message into Junk.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables"];

if environment :matches "imap.user" "*" {
  pipe :copy :try "bayesmilter-report" ["spam", "${1}"];
}
