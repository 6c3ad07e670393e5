package datetime

var monthNames = bySpelling(map[int]string{
	1: "jan january", 2: "feb february", 3: "mar march", 4: "apr april", 5: "may", 6: "jun june", 7: "jul july",
	8: "aug august", 9: "sep sept september", 10: "oct october", 11: "nov november", 12: "dec december",
})

// keyword is the part that a word plays in a literal.
type keyword uint8

const (
	keywordNoise keyword = iota + 1
	keywordWeekday
	keywordMeridiem
	keywordEra
	keywordSummer
	keywordClock
	keywordNow
	keywordMidnightUTC
	keywordNearDay
	keywordConstant
)

var keywords = bySpelling(map[keyword]string{
	keywordNoise:       "at on",
	keywordWeekday:     "sun sunday mon monday tue tues tuesday wed weds wednesday thu thur thurs thursday fri friday sat saturday",
	keywordMeridiem:    "am pm",
	keywordEra:         "ad bc",
	keywordSummer:      "dst",
	keywordClock:       "t",
	keywordNow:         "now",
	keywordMidnightUTC: "allballs",
	keywordNearDay:     "yesterday today tomorrow",
	keywordConstant:    "epoch infinity -infinity",
})

var (
	nearDays  = map[string]int64{"yesterday": -1, "today": 0, "tomorrow": 1}
	constants = map[string]Timestamp{"epoch": 0, "infinity": TimestampInfinity, "-infinity": -TimestampInfinity}
)

// IsKeyword reports whether a word in lower case has a meaning in literals, other than as a zone.
func IsKeyword(word string) bool {
	return keywords[word] != 0 || monthNames[word] != 0 || labelUnits[word] != 0
}

func (l *literal) readWord(i int) error {
	word := l.tokens[i].text
	if a, ok := abbreviations()[word]; ok {
		l.region = a.region(word)
		switch {
		case a.zone != "":
			return l.note(seenZone | seenChangingZone)
		case a.summer:
			return l.note(seenZone | seenSummer)
		}
		return l.note(seenZone)
	}
	if unit, ok := labelUnits[word]; ok {
		l.label = unit
		return nil
	}
	switch keywords[word] {
	case keywordNoise:
		return nil
	case keywordMeridiem:
		l.pm = word == "pm"
		return l.note(seenMeridiem)
	case keywordEra:
		l.bc = word == "bc"
		return l.note(seenEra)
	case keywordSummer:
		l.summerShift = true
		return l.note(seenSummer)
	case keywordClock:
		if !l.timeOnly && !l.has(seenDate) || i+1 == len(l.tokens) || l.tokens[i+1].shape > shapeDate {
			return errFormat
		}
		l.label = unitClock
		return nil
	case keywordMidnightUTC:
		l.clock, l.region = reading{}, Region{}
		return l.note(seenClock | seenZone)
	case keywordNow:
		return l.readNow()
	}
	if !IsKeyword(word) {
		return l.readZoneName(word, errFormat)
	}
	if l.timeOnly {
		return errFormat
	}
	return l.readDayWord(word)
}

func (l *literal) readNow() error {
	days, clock := l.context.now()
	l.setClock(clock.Time)
	if l.timeOnly {
		return l.note(seenClock)
	}
	l.day, l.region = CivilOf(days), FixedRegion(clock.Offset)
	return l.note(seenDate | seenClock | seenZone)
}

func (l *literal) readDayWord(word string) error {
	switch keywords[word] {
	case keywordWeekday:
		return l.note(seenWeekday)
	case keywordConstant:
		l.constant = constants[word]
		return l.note(seenConstant)
	case keywordNearDay:
		today, _ := l.context.now()
		l.day = CivilOf(today + nearDays[word])
		return l.note(seenDate)
	}
	given := seenMonth
	// In "8 Jan", the 8 was taken for the month.
	if l.seen&(seenMonth|seenDay) == seenMonth && !l.textMonth && l.day.Month >= 1 && l.day.Month <= 31 {
		l.day.Day, given = l.day.Month, seenDay
	}
	l.day.Month, l.textMonth = monthNames[word], true
	return l.note(given)
}
