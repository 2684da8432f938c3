package matfile

import (
	"slices"
	"time"
)

// dateLayouts are the spellings of a date that Times knows.
var dateLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2006年1月2日", "2.1.2006", "2.1.06",
	"1/2/2006", "2/1/2006", "1/2/06", "2/1/06", "1-2-2006", "2-1-2006",
	"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006",
	"2006-01", "Jan 2006", "January 2006",
}

var clockLayouts = []string{
	"", " 15:04", " 15:04:05", " 15:04:05Z07:00", " 15:04:05 MST", "T15:04", "T15:04:05", "T15:04:05Z07:00", " 3:04 PM", " 3:04:05 PM",
}

// Times returns the dates of the labels, or else of the first field that holds
// dates in one spelling, or else nil. If day and month could be either way round,
// they are dates only if just one way puts them in order.
func (a Axis) Times() []time.Time {
	for _, f := range append([]Field{{Values: a.Labels}}, a.Fields...) {
		readings := readDates(f.Values)
		if len(readings) > 1 {
			readings = slices.DeleteFunc(readings, func(times []time.Time) bool {
				return !slices.IsSortedFunc(times, time.Time.Compare) &&
					!slices.IsSortedFunc(times, func(x, y time.Time) int { return y.Compare(x) })
			})
		}
		if len(readings) == 1 {
			return readings[0]
		}
	}
	return nil
}

// readDates returns each different way to read all of texts as dates.
func readDates(texts []string) (readings [][]time.Time) {
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			var times []time.Time
			for _, text := range texts {
				t, err := time.Parse(date+clock, text)
				if err != nil || t.Year() < 1500 || t.Year() > 2500 {
					times = nil
					break
				}
				times = append(times, t)
			}
			if times != nil {
				readings = append(readings, times)
			}
		}
	}
	return slices.CompactFunc(readings, func(x, y []time.Time) bool { return slices.EqualFunc(x, y, time.Time.Equal) })
}
