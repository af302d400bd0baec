// Package personal makes users' reports count: in full for their own mail, and
// for everyone else's as far as other users bear them out.
//
// Reports never enter the site's table. Each [User] has a sparse table of their
// own, and [Users] pools a bounded share of each. Scoring reads them as layers
// on top of the site's table. A report is weighed against that table and the
// same user's reports alone, so no weight depends on another user, and
// forgetting a user leaves nothing behind.
package personal
