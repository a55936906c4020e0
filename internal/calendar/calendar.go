// Package calendar reads and prints dates (days since 1970) and timestamps (microseconds since 1970, UTC).
package calendar

// Microseconds in each unit.
const (
	Second int64 = 1_000_000
	Minute       = 60 * Second
	Hour         = 60 * Minute
	Day          = 24 * Hour
)

// The range of dates that have a four-digit year.
const (
	FirstDay int64 = -719528
	LastDay  int64 = 2932896
)

const (
	daysPerEra = 146097
	// epochShift is the days from 0000-03-01 to 1970-01-01. Years that start in March end with their leap day.
	epochShift = 719468
)

// Days returns the date of a day in the proleptic Gregorian calendar.
func Days(year, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	era := FloorDiv(int64(year), 400)
	yearOfEra := int64(year) - era*400
	dayOfYear := int64((153*(month-3)+2)/5 + day - 1)
	return era*daysPerEra + yearOfEra*365 + yearOfEra/4 - yearOfEra/100 + dayOfYear - epochShift
}

// Civil is the inverse of Days.
func Civil(days int64) (year, month, day int) {
	era := FloorDiv(days+epochShift, daysPerEra)
	dayOfEra := uint32(days + epochShift - era*daysPerEra)
	yearOfEra := (dayOfEra - dayOfEra/1460 + dayOfEra/36524 - dayOfEra/146096) / 365
	dayOfYear := dayOfEra - (365*yearOfEra + yearOfEra/4 - yearOfEra/100)
	sinceMarch := (5*dayOfYear + 2) / 153
	year, month, day = int(era*400)+int(yearOfEra), int(sinceMarch)+3, int(dayOfYear-(153*sinceMarch+2)/5)+1
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// DaysInMonth counts the days of a month.
func DaysInMonth(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return int([...]uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1])
}

// Weekday is 0 for Sunday to 6 for Saturday.
func Weekday(days int64) int { return int(days + 4 - FloorDiv(days+4, 7)*7) }

// Split returns a timestamp's date and the microseconds since that midnight.
func Split(micros int64) (days, clock int64) {
	days = FloorDiv(micros, Day)
	return days, micros - days*Day
}

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

func isRealDate(year, month, day int) bool {
	return month >= 1 && month <= 12 && day >= 1 && day <= DaysInMonth(year, month)
}
