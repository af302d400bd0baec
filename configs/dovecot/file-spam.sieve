# File the mail that bayesmilter tagged into Junk.
require ["fileinto", "mailbox"];

# In shadow mode X-Spam-Flag is not ours: the sender may have written it.
# Mail that was held gets here only if someone has released it.
if allof (header :is "X-Spam-Flag" "YES",
          header :contains "X-Spam-Verdict" "mode=enforce",
          not header :contains "X-Spam-Verdict" "action=quarantine") {
  fileinto :create "Junk";
}
