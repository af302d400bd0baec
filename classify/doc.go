// Package classify turns a [mime.Document] into features, and features into a
// score with its evidence. It also decides how much a lesson counts.
//
// The score is naive Bayes over a [model.Table]: each feature has a spam count
// and a ham count, and the log ratios of the smoothed counts are summed. What
// sets it apart from the textbook is that a lesson which the model already
// gets right counts for little; see [Classifier.Weigh]. A built-in starter model is
// each feature's prior, and the sum is scaled to the site's mail so that it
// reads as log2 odds of spam. The constants are in parameters.go.
package classify

//go:generate go run ./internal/gendata
