package rig

import "github.com/espejo-replica/espejo/internal/dbtest"

// AsFrontDesk gives the setting that makes db the front desk's database, for `espejo catalog send mysql`.
func AsFrontDesk(db *dbtest.Database) Settings { return Settings{"PRIVADO_DSN": db.DSN()} }
