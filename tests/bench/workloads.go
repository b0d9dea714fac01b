package main

import "github.com/espejo-replica/espejo/tests/bench/internal/load"

// A workload names what is measured, and the data that it starts from.
type workload struct {
	name    string
	seed    func(load.Target, load.Snapshot) error
	prepare func(load.Target, load.Snapshot) (load.Workload, error)
}

var (
	entranteNew      = workload{"entrante-new", withReservations, seeded(load.EntranteNew)}
	entranteUpdate   = workload{"entrante-update", withReservations, seeded(load.EntranteUpdate)}
	entranteStale    = workload{"entrante-stale", withReservations, seeded(load.EntranteStale)}
	estado           = workload{"estado-200", withReservations, seeded(load.Estado)}
	catalogUnchanged = workload{"catalog-unchanged", withMembers, load.CatalogUnchanged}
	catalogOnePrice  = workload{"catalog-one-price", withMembers, load.CatalogOnePrice}
	catalogEstado    = workload{"catalog-estado", withMembers, load.CatalogEstado}
	idlePoll         = workload{"idle-poll", withReservations, seeded(load.IdlePoll)}
	availability     = workload{"availability", withPrices, seeded(load.Availability)}
	busyAvailability = workload{"availability-busy", withPrices, seeded(load.BusyAvailability)}
	sale             = workload{"sale", withPrices, seeded(load.Sale)}
	tillSale         = workload{"till-sale", withMembers, seeded(load.TillSale)}
	calendar         = workload{"calendar", withPrices, seeded(load.Calendar)}
	event            = workload{"event", withReservations, seeded(load.Event)}
	show             = workload{"show", withReservations, seeded(load.Show)}
	searchFolio      = workload{"search-folio", withReservations, seeded(load.SearchFolio)}
	searchMember     = workload{"search-member", withReservations, seeded(load.SearchMember)}
	statusPage       = workload{"estado-page", withPrices, seeded(load.StatusPage)}
	tasksPage        = workload{"por-atender-page", withPrices, seeded(load.TasksPage)}
	confirmed        = workload{"confirmed", withPrices, seeded(load.Confirmed)}
	wakeUp           = workload{"wake-up", withPrices, seeded(load.WakeUp)}
)

// seeded adapts a workload that takes its catalogue from the seed.
func seeded(prepare func(load.Target) (load.Workload, error)) func(load.Target, load.Snapshot) (load.Workload, error) {
	return func(t load.Target, _ load.Snapshot) (load.Workload, error) { return prepare(t) }
}

func withMembers(t load.Target, _ load.Snapshot) error { return load.SeedMembers(t) }

func withReservations(t load.Target, s load.Snapshot) error {
	if err := load.SeedMembers(t); err != nil {
		return err
	}
	return load.SeedReservations(t, s)
}

func withPrices(t load.Target, s load.Snapshot) error {
	if err := withReservations(t, s); err != nil {
		return err
	}
	return load.SeedPrices(t, s)
}

// onOneConnection measures what a request costs, with no queue before it.
func (w workload) onOneConnection() workload {
	return workload{w.name, w.seed, func(t load.Target, s load.Snapshot) (load.Workload, error) {
		prepared, err := w.prepare(t, s)
		prepared.Workers = 1
		return prepared, err
	}}
}
