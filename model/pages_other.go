//go:build !linux

package model

func preferHugePages([]Counts) {}
