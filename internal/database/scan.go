package database

import (
	"database/sql"

	"github.com/espejo-replica/espejo/internal/money"
)

// lenient gives the commonest targets scanners that take NULL. They are also quicker than
// database/sql's own conversion, which turns an integer into text and back.
func lenient(targets []any) []any {
	scanners := make([]any, len(targets))
	for i, target := range targets {
		switch target := target.(type) {
		case *int:
			scanners[i] = (*integer)(target)
		case *string:
			scanners[i] = (*text)(target)
		case *money.Cents:
			scanners[i] = (*amount)(target)
		default:
			scanners[i] = target
		}
	}
	return scanners
}

type (
	integer int
	text    string
	amount  money.Cents
)

func (i *integer) Scan(column any) error {
	if value, ok := column.(int64); ok {
		*i = integer(value)
		return nil
	}
	var value sql.NullInt64
	err := value.Scan(column)
	*i = integer(value.Int64)
	return err
}

func (t *text) Scan(column any) error {
	if value, ok := column.([]byte); ok {
		if string(*t) != string(value) { // rows often repeat the one before
			*t = text(value)
		}
		return nil
	}
	var value sql.NullString
	err := value.Scan(column)
	*t = text(value.String)
	return err
}

func (a *amount) Scan(column any) error {
	if column == nil {
		*a = 0
		return nil
	}
	return (*money.Cents)(a).Scan(column)
}
