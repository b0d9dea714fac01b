package check

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// deliveryTime is ample for a report to reach the monitor while nothing hinders it.
const deliveryTime = 5 * time.Second

// signature says which incidents answer for a refusal. An empty cause is any.
type signature struct{ code, subject, cause string }

// due returns the incident that docs/incidents.md gives to a call, and the service that must raise it.
func (c *checker) due(call Call) (incident signature, service string) {
	private, mark := strconv.FormatInt(call.PrivateID, 10), strconv.FormatInt(call.Mark, 10)
	if call.Subject == CatalogueSubject {
		if call.Kind == Bad && call.Code == call.Want {
			incident = signature{"R18", CatalogueSubject, call.Code}
		}
		return incident, "catalogos"
	}
	switch call.Code {
	case "contrato":
		incident = signature{code: "E1", subject: private}
	case "membresia_no_localizada":
		incident = signature{code: "R4", subject: private}
	case "membresia_distinta":
		incident = signature{code: "E2", subject: private}
	case "catalogo_desconocido":
		incident = signature{code: "R9", subject: private}
	case "veredicto_contradictorio":
		incident = signature{code: "E6", subject: mark}
	}
	return incident, "reservaciones"
}

// incidents: each refusal that has an incident was counted. A held snapshot needs one only while it is held,
// and a refusal that stores nothing has no transaction, so its process may die with it while the database is down.
func (c *checker) incidents() {
	counted := map[signature]int{}
	demand := func(incident signature, service string, call Call) {
		switch incident.code {
		case "":
			return
		case "R4", "R9", "E2":
			if !c.portal.Held[call.PrivateID] {
				return
			}
		case "E1", "R18":
			if c.diedWithReport(call, service) {
				return
			}
		}
		counted[incident]++
		if times := c.portal.times(incident.code, incident.subject, incident.cause); counted[incident] == times+1 {
			c.failf(Unreported, call.Subject, "%s about %s was counted %d times, which leaves out: %s", incident.code, incident.subject, times, call)
		}
	}
	for _, call := range c.Calls {
		incident, service := c.due(call)
		demand(incident, service, call)
	}
	for _, out := range c.HandOuts {
		if out.Attempt == twinFrom {
			poll := Call{Kind: Poll, Subject: out.Subject, Copy: out.Copy, Start: out.Start, End: out.End}
			demand(signature{code: "E3", subject: strconv.FormatInt(out.Mark, 10)}, "reservaciones", poll)
		}
	}
}

// outcomes: what is stored and needs a person has its incident, even if no caller ever saw the first reply.
func (c *checker) outcomes() {
	for _, order := range c.Orders {
		_, mark, _ := c.sold(order.Subject)
		demand := func(stored bool, code string, cause Kind) {
			if stored && c.portal.times(code, strconv.FormatInt(mark.ID, 10), "") == 0 {
				c.failf(Unreported, order.Subject, "its %s is stored, and there is no %s about %d", cause, code, mark.ID)
			}
		}
		demand(mark.State == "SinCupo", "E4", Verdict)
		demand(mark.State == "Error" && c.desk[order.Subject].Outcome == Failed, "E5", Verdict)
	}
}

// diedWithReport reports whether the process behind a call ended before it had a fair chance to deliver:
// killed within deliveryTime of clear road, or terminated then with the monitor out of reach.
func (c *checker) diedWithReport(call Call, service string) bool {
	process, deadline := fmt.Sprintf("%s-%d", service, call.Copy+1), call.End+deliveryTime
	for _, fault := range c.Faults { // by start
		if fault.Start > deadline {
			break
		}
		if fault.End < call.Start {
			continue
		}
		if fault.Killed == process || fault.Terminated == process && c.monitorHinderedDuring(fault) {
			return true
		}
		if fault.HindersMonitor {
			deadline = max(deadline, fault.End+deliveryTime)
		}
	}
	return false
}

func (c *checker) monitorHinderedDuring(fault Fault) bool {
	return slices.ContainsFunc(c.Faults, func(other Fault) bool {
		return other.HindersMonitor && other.Start <= fault.End && fault.Start <= other.End
	})
}
