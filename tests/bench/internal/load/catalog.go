package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

type summary struct{ Insertados, Actualizados, Apagados, Borrados int }

// An edition is a snapshot already encoded, with the hash that the reference canonicalizer gives it.
type edition struct {
	catalogos []byte
	hash      string
}

func newEdition(s Snapshot) (edition, error) {
	catalogos, err := json.Marshal(s.lists)
	if err != nil {
		return edition{}, err
	}
	php := exec.Command("php", s.oracle)
	php.Stdin = bytes.NewReader(fmt.Appendf(nil, `{"version":2,"catalogos":%s}`, catalogos))
	out, err := php.Output()
	var result struct{ Hash string }
	if err != nil || json.Unmarshal(out, &result) != nil || result.Hash == "" {
		return edition{}, errors.Join(fmt.Errorf("canon.php gave no hash: %.300s", out), err)
	}
	return edition{catalogos, result.Hash}, nil
}

// apply sends the edition. The envelope's time differs on every request, as a sender's does.
func (e edition) apply(c *client, counter int, motivo string, want summary) (time.Duration, error) {
	body := fmt.Appendf(nil, `{"version":2,"generadoEn":"%s","origen":"load","ventana":{"anioDesde":%d},`+
		`"versiones":{"tipohabitacion":1,"paquete":%d,"extra":1},"hash":"%s","catalogos":%s}`,
		time.Now().Format(time.RFC3339Nano), year, counter, e.hash, e.catalogos)
	reply, err := c.send("/reservaciones/catalogo/aplicar", "", body)
	if err != nil {
		return 0, err
	}
	got, err := reply.expect(200, motivo)
	applied := motivo == ""
	if err == nil && (got.Aplicado != applied || got.Data.Resumen != want || applied && got.Data.Hash != e.hash) {
		err = reply.wrong(fmt.Sprintf("aplicado %t, hash %s and %+v", applied, e.hash, want))
	}
	return reply.took, err
}

// isLive asks for the state, which must show this edition both sealed and stored.
func (e edition) isLive(c *client) (time.Duration, error) {
	reply, err := c.send("/reservaciones/catalogo/estado", "", nil)
	if err != nil {
		return 0, err
	}
	var got struct{ Hash, HashVivo string }
	if reply.status != 200 || json.Unmarshal(reply.body, &got) != nil || got.Hash != e.hash || got.HashVivo != e.hash {
		err = reply.wrong("200 with hash and hashVivo " + e.hash)
	}
	return reply.took, err
}

// CatalogUnchanged sends the sealed catalogue again. Like the two below, it needs empty catalogue tables.
func CatalogUnchanged(t Target, s Snapshot) (Workload, error) {
	return onCatalog(t, s, func(live *edition, c *client, _ int) (time.Duration, error) {
		return live.apply(c, 1, "sin_cambios", summary{})
	})
}

// CatalogOnePrice alternates between two catalogues that differ in one amount.
func CatalogOnePrice(t Target, s Snapshot) (Workload, error) {
	changed := s.Times(1)
	changed.lists["tipoHabitacionPaquete"][0]["tipoHabitacionPaqueteImporte"] = 12345.67
	other, err := newEdition(changed)
	if err != nil {
		return Workload{}, err
	}
	return onCatalog(t, s, func(live *edition, c *client, n int) (time.Duration, error) {
		*live, other = other, *live
		return live.apply(c, 2+n, "", summary{Actualizados: 1})
	})
}

// CatalogEstado asks for the live hash.
func CatalogEstado(t Target, s Snapshot) (Workload, error) {
	return onCatalog(t, s, func(live *edition, c *client, _ int) (time.Duration, error) {
		return live.isLive(c)
	})
}

// onCatalog applies s, and checks in the end that the edition that do left live is the stored one.
func onCatalog(t Target, s Snapshot, do func(live *edition, c *client, n int) (time.Duration, error)) (Workload, error) {
	live, err := newEdition(s)
	if err != nil {
		return Workload{}, err
	}
	setup := &client{Target: t}
	defer setup.close()
	if _, err := live.apply(setup, 1, "", summary{Insertados: s.Rows()}); err != nil {
		return Workload{}, fmt.Errorf("first snapshot: %w", err)
	}
	return Workload{
		Workers: 1,
		do:      func(w *worker, n int) (time.Duration, error) { return do(&live, &w.client, n) },
		verify: func(int) error {
			defer setup.close()
			_, err := live.isLive(setup)
			return err
		},
	}, nil
}
