package classify

import "bayesmilter/model"

// This file has every number that shapes a feature, a weight or a score, with
// what it earns. A change to any of them needs a new [version].

// How much of a message gives features. The words of one header rise and fall
// together, yet Bayes counts each as news. So a header gives few, or one that a
// site's mail starts to carry could outvote the text.
const (
	maxHeaders       = 48
	maxHeaderWords   = 6  // of Message-ID's host and Content-Type
	maxAddressWords  = 12 // of From, To, Cc, Reply-To and the mailer's name
	maxReceived      = 8
	maxReceivedWords = 24
	maxPatternBytes  = 24 // of the form of a header's value

	maxLinks           = 24
	maxHostBytes       = 64
	maxAttachments     = 4
	maxAttachmentWords = 4
	preheaderBytes     = 400 // honest mail hides a line or two

	maxSubjectWords = 50
	maxTextWords    = 600 // that are learned; a Han character counts as a word
	shortText       = 128 // words, under which length and punctuation count too
	edgeTokens      = 3   // at the text's start and end, which count twice

	maxWordBytes    = 32
	maxSymbolBytes  = 3
	longestRareWord = 10 // spelled-out letters that are taken for one unknown word
	minArmorLine    = 56 // programs write 64 to 76 columns

	sharedLetters    = 5 // of one name's start that another must have, to fit it
	randomConsonants = 6 // in a row make a name look random
	randomChanges    = 3 // and so do these, from a digit to a letter
	shoutedLetters   = 8 // capitals; fewer may be an abbreviation
	greetingBytes    = 80
)

// One feature's vote. Trust is in 1/fullTrust.
const (
	fullTrust = 256

	// Trust grows with how one-sided the lesson counts are, so that the few heavy
	// lessons, which include the wrong ones, cannot sway a common feature.
	leastTrust   = fullTrust * 9 / 32
	trustRange   = fullTrust * 9 / 8
	trustLessons = 4.5 // in which a feature earns half of that range

	// A feature that the site has never seen makes a score less sure, so
	// unfamiliar mail scores near 0.
	unknownTrust = fullTrust * 23 / 32

	fullSay = 4
)

// sectionSay is how often a feature of each section counts, in 1/fullSay. The
// sender and its shape are a dozen features, which would drown among hundreds of
// words. Headers are many, and say the same.
var sectionSay = [NoSection]int64{
	Headers: 3, Sender: 12, List: 4, Layout: 5, Structure: 4, Links: 4, Subject: 8, Text: 4, Shape: 14,
}

// From the votes' sum to a score that reads as log2 odds.
const (
	gain        = 1.7
	leastSpread = 5 * fullTrust * fullTrust // keeps a message of few features near 0
	leastLength = 200.0                     // does the same for the starter's part

	// The features of a near copy of one lesson are not independent, and their sum
	// would reach the reject threshold. So past linearUpTo it grows as a root.
	linearUpTo = 7.0
	rootScale  = 4.0 // the larger, the slower that sets in
)

// Against one-sided teaching: users report missed spam, and little else.
const (
	// The classes' weights are evened out, once they are well past this.
	restingMass = 1000 * int64(model.Whole)

	// A model that is taught more spam than ham learns that most mail is spam. The
	// caution takes so many bits off for each doubling of spam's weight over ham's.
	cautionPerDoubling = 2.0
	cautionWeight      = 20 * int64(model.Whole) // added to both
	maxCaution         = 4.0

	// With more spam lessons than this for each of ham, votes for spam shrink by the
	// fourth root of the excess: that a word is in no ham then proves little.
	spamPerHam     = 2
	restingLessons = 20 // added to both numbers

	// A new relay or sender is at first in spam reports alone. So the headers and
	// the sender's shape reach the default tag threshold at most, and beyond it
	// only back up what the rest says.
	headerLimit   = 5.0
	headerBacking = 0.5
	spamPerReport = 600.0 // in the scale's sample, for which one report takes the limit halfway to the scale's

	// Without ham, every header and tag would be a sign of spam. With so many ham
	// lessons, they have half their say.
	headerHam = 10
)

// The starter's view of a message counts in full on a site without lessons. It falls
// towards these shares, halfway at starterLessons of each class: the site knows its
// own mail better, but not the kinds of ham that it never taught.
const (
	starterLessons  = 100.0
	leastHamShare   = 0.4
	leastSpamShare  = 0.2
	siteOverStarter = 0.5 // what a site's weight counts against a prior's strength

	// What the starter says against a shape stays under the default tag threshold.
	// Good mail has each of the traits, and some has several.
	shapeLimit = 3.5
)

// The search for a spam inside padding.
const (
	cutStep    = 32  // features between the cuts that are tried
	minKept    = 2   // cutSteps
	minDropped = 250 // features

	// The best of many tries flatters, so a passage must beat the whole by a margin.
	paddingMargin     = 1.5
	marginPerDoubling = 0.2 // of the text's length, from marginFrom features on
	marginFrom        = 512
	paddingFloor      = 4.0 // and score this, or ham with an advertisement would suffer
)

// A lesson's weight, by its score on the side of its label.
const (
	fullLesson = 2 * model.Whole // for a mail that is all news
	settledAt  = 4.0             // a lesson that scores this is half known
	doubtedAt  = -4.8            // one that scores this is as likely a wrong click as not
	softness   = 1.7             // how gradually a weight follows the score

	leastBelief = 0.03 // so that a few reports can undo a wrong lesson

	clearance     = 2.0 // by which a correction clears the threshold
	overshoot     = 7.0 // and by which, at most, it takes a spam past it
	maxCorrection = 32 * model.Whole
)

// The fitted scale.
const (
	scaleFrom = 10 // lessons of each class; a newer model's scores are unlike later ones

	// The fit is pulled towards a slope of 1 and an offset of 0, so that a few
	// lessons cannot move it far.
	slopePull  = 8.0
	offsetPull = 0.3

	mislabeled = 0.04 // the odds of a wrong label, which would flatten the fit

	// No sample has every kind of ham. This share more is assumed, at this score.
	untaughtHam   = 0.006
	untaughtHamAt = 2.0

	// Later spam scores higher than the sample did, the model having grown.
	offsetBias = 0.3

	// The fit takes no more than this share of the sample's ham to the default tag
	// threshold, nor does it lower scores much. Either would come of wrong labels.
	guardedHam  = 0.02
	guardedAt   = 5.0
	leastOffset = -1.5
)
