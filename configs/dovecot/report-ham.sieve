# A user took a message out of Junk.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables", "special-use"];

if environment :matches "imap.mailbox" "*" {
  set "folder" "${1}";
  set :lower "name" "${1}";
}

# Deleting spam, or sorting it into another folder for spam, does not make it ham.
if anyof (specialuse_exists "${folder}" "\\Trash",
          specialuse_exists "${folder}" "\\Junk") {
  stop;
}
# Clients also make such folders of their own, which only the name gives away.
if allof (string :contains "${name}" ["trash", "deleted", "junk", "spam", "已删除", "已刪除", "废件箱", "垃圾"],
          not string :contains "${name}" ["not spam", "not junk", "notspam", "notjunk", "非垃圾"]) {
  stop;
}

if environment :matches "imap.user" "*" {
  pipe :copy :try "bayesmilter-report" ["ham", "${1}"];
}
