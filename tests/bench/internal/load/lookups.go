package load

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strconv"
	"time"
)

// The workloads of this file are a person's lookups. They follow SeedHistory.

const search = "/reservaciones?q="

// seededFolio gives a different one in each turn.
func seededFolio(turn int) string { return strconv.Itoa(firstHistoryID + seeded + 1 + turn*97%seeded) }

// Show runs `espejo reservations show`, so its time includes the start of a process.
func Show(t Target) (Workload, error) {
	return Workload{Workers: 1, do: func(_ *worker, n int) (time.Duration, error) {
		start := time.Now()
		printed, err := t.Command("reservations", "show", seededFolio(n)).CombinedOutput()
		if err != nil || !bytes.Contains(printed, []byte("Folio "+seededFolio(n))) || !bytes.Contains(printed, []byte("cambiada")) {
			return 0, fmt.Errorf("show gave no history of folio %s (%w): %.600s", seededFolio(n), err, printed)
		}
		return time.Since(start), nil
	}}, nil
}

// SearchFolio types a folio into the console, which leads to that reservation's page.
func SearchFolio(t Target) (Workload, error) {
	return visits(t, func(turn int) (path, shown string) { return search + seededFolio(turn), "Folio " + seededFolio(turn) })
}

// SearchMember types the number of a member who has the same reservations in a portal of any size.
func SearchMember(t Target) (Workload, error) {
	return visits(t, func(int) (path, shown string) {
		return search + strconv.Itoa(firstMember), strconv.Itoa(firstID + members)
	})
}

// StatusPage opens the console's first screen, which must have the week's traffic.
func StatusPage(t Target) (Workload, error) {
	return visits(t, func(int) (path, shown string) { return "/", "Nuevas de recepción" })
}

// TasksPage opens what waits for a person, which must be nothing.
func TasksPage(t Target) (Workload, error) {
	return visits(t, func(int) (path, shown string) { return "/atender", "Nada por atender" })
}

func visits(t Target, next func(turn int) (path, shown string)) (Workload, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return Workload{}, err
	}
	browser := http.Client{Jar: jar, Timeout: 30 * time.Second}
	entered, err := browser.PostForm("http://"+t.Console+"/entrar", url.Values{"clave": {t.Secret}})
	if err != nil {
		return Workload{}, err
	}
	return Workload{Workers: 1, do: func(_ *worker, n int) (time.Duration, error) {
		path, shown := next(n)
		start := time.Now()
		reply, err := browser.Get("http://" + t.Console + path)
		if err != nil {
			return 0, err
		}
		defer reply.Body.Close()
		page, err := io.ReadAll(reply.Body)
		if err == nil && (reply.StatusCode != http.StatusOK || !bytes.Contains(page, []byte(shown))) {
			err = response{status: reply.StatusCode, body: page}.wrong("a page with " + shown)
		}
		return time.Since(start), err
	}}, entered.Body.Close()
}
