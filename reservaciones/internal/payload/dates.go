package payload

import (
	"strings"
	"time"
)

// Date reads YYYY-MM-DD. A time after it is dropped; an instant must begin a day in the portal's zone.
func (r *Reader) Date() string {
	moment, instant, ok := r.moment()
	if !ok {
		r.Fail("Debe ser una fecha real, como 2027-03-12.")
		return ""
	}
	if instant && !beginsDay(moment) {
		r.Fail("Es ambigua: ese instante no es medianoche en " + r.zone.String() + ". Envíe solo la fecha.")
		return ""
	}
	return moment.Format(time.DateOnly)
}

// beginsDay allows for summer time, which gives some days two midnights and others none.
func beginsDay(moment time.Time) bool {
	hour, minute, second := moment.Clock()
	return hour+minute+second+moment.Nanosecond() == 0 || moment.Add(-time.Nanosecond).Day() != moment.Day()
}

// DateTime reads YYYY-MM-DD HH:MM:SS, a bare date or an instant. A fraction of a second is dropped.
func (r *Reader) DateTime() string {
	moment, _, ok := r.moment()
	if !ok {
		r.Fail("Debe ser una fecha y hora reales, como 2027-03-12 15:00:00.")
		return ""
	}
	if r.column.Type == "date" { // which would drop the time by itself
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime)
}

// moment reads wall-clock text as UTC, which has every time of every day.
func (r *Reader) moment() (moment time.Time, instant, ok bool) {
	raw, _ := r.scalar()
	text, layout := string(raw), time.DateOnly
	if len(text) > len(layout) {
		text = strings.Replace(strings.ToUpper(text), "T", " ", 1)
		switch timeOfDay := text[min(len(layout), len(text)):]; {
		case strings.ContainsAny(timeOfDay, "Z+-"):
			layout, instant = time.DateTime+"Z07:00", true
		case len(timeOfDay) == len(" 15:04"):
			layout += " 15:04"
		default:
			layout = time.DateTime
		}
	}
	moment, err := time.Parse(layout, text)
	if instant {
		moment = moment.In(r.zone)
	}
	return moment, instant, err == nil && moment.Year() >= 1 && moment.Year() <= 9999
}

// Ordered refuses an end before its start, in the object just read. A bad date is already a fault.
func (r *Reader) Ordered(start, end, endField string) {
	if end != "" && end < start {
		r.FailAt(endField, "No puede ser anterior al inicio, "+start+".")
	}
}
