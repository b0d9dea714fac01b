package canonicalizer_test

import (
	"database/sql"
	"errors"
	"fmt"
	"log"

	"github.com/espejo-replica/espejo/canonicalizer"
)

const rates = `{"version": 2, "catalogos": {
	"tipoHabitacion": [], "paquete": [], "tipoHabitacionPrecio": [], "tipoHabitacionPaquete": [],
	"extra": [{"extraEstado": "Activo", "idExtra": "1", "extraAlias": " Cama extra "}],
	"extraPrecio": [
		{"idExtra": 1, "extraPrecioTipo": "Socio", "extraPrecioAnioAplicacion": "2027", "extraPrecioImporte": 290.5},
		{"idExtra": 1, "extraPrecioTipo": "Socio", "extraPrecioAnioAplicacion": null, "extraPrecioImporte": 200}
	]}}`

func ExampleParse() {
	snapshot, err := canonicalizer.Parse([]byte(rates))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(snapshot.Hash())
	fmt.Println(snapshot.Rows("extra")[0])
	// Output:
	// 9069dd3aa8e163f7c5641af937380aaf4bf992af2c5bd98400f905978880764a
	// {"idExtra":1,"extraAlias":"Cama extra","extraEstado":"Activo"}
}

func ExampleStrict() {
	strict := canonicalizer.Strict{
		Version: canonicalizer.V2,
		Member:  func(name string, value []byte) { fmt.Printf("%s is %s\n", name, value) },
		Checks: map[string]func(canonicalizer.Value) error{
			"extraAlias": func(v canonicalizer.Value) error {
				if len(v.String()) > 8 {
					return errors.New("is too long")
				}
				return nil
			},
		},
	}
	_, err := strict.Parse([]byte(rates))
	fmt.Println(err)
	// Output:
	// version is 2
	// catalogos.extra.0.extraAlias is too long
}

func ExampleSnapshot_Since() {
	snapshot, err := canonicalizer.Parse([]byte(rates))
	if err != nil {
		log.Fatal(err)
	}
	for _, price := range snapshot.Since(2027).Rows("extraPrecio") {
		fmt.Println(price.Key(), price.Get("extraPrecioImporte"))
	}
	// Output: {"idExtra":1,"extraPrecioTipo":"Socio","extraPrecioAnioAplicacion":2027} 290.50
}

func ExampleDiff() {
	before, err := canonicalizer.Parse([]byte(rates))
	if err != nil {
		log.Fatal(err)
	}
	builder, err := canonicalizer.NewBuilder(canonicalizer.V2)
	if err != nil {
		log.Fatal(err)
	}
	if err := builder.Add("extra", 1, "Catre", "Activo"); err != nil {
		log.Fatal(err)
	}
	changes, err := canonicalizer.Diff(before.Since(2028), builder.Snapshot())
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range changes {
		fmt.Println(c.Catalogue, c.Key(), c.Before.Get("extraAlias"), "->", c.After.Get("extraAlias"))
	}
	// Output: extra {"idExtra":1} Cama extra -> Catre
}

func ExampleFromSQL() {
	var tx *sql.Tx // a read-only transaction, so that all catalogues are of one moment
	tables := map[string]string{
		"tipoHabitacion": "rsv_tipohabitacion", "paquete": "rsv_paquete", "extra": "rsv_extras",
		"tipoHabitacionPrecio": "rsv_tipohabitacionprecio", "tipoHabitacionPaquete": "rsv_tipohabitacionpaquete",
		"extraPrecio": "rsv_extraprecio",
	}
	snapshot, err := canonicalizer.FromSQL(canonicalizer.V2, func(c canonicalizer.Catalogue) (*sql.Rows, error) {
		return tx.Query("SELECT * FROM " + tables[c.Name])
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(snapshot.Since(2027).Hash())
}

func ExampleFormatAmount() {
	fmt.Println(canonicalizer.FormatAmount(1.005), canonicalizer.FormatAmount(-0.001))
	// Output: 1.01 0.00
}
