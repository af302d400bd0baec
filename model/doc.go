// Package model holds what the filter has learned: the lessons, which are the
// truth, the count [Table], which is their sum, and the storage of both.
package model
