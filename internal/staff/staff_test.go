package staff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espejo-replica/espejo/internal/staff"
)

func TestDatesAndAmountsReadAsPeopleWriteThem(t *testing.T) {
	for _, each := range [][2]string{
		{"del 15 al 16 de marzo", staff.Between("2027-03-15", "2027-03-16 12:00:00")},
		{"del 30 de marzo al 2 de abril de 2027", staff.Stay("2027-03-30", "2027-04-02")},
		{"del 30 de diciembre de 2027 al 2 de enero de 2028", staff.Stay("2027-12-30", "2028-01-02")},
		{"del 0000-00-00 al 2 de enero de 2028", staff.Stay("0000-00-00", "2028-01-02")},
		{"$190.00", staff.Money("190.00")},
		{"-$1,234,567.05", staff.Money("-1234567.05")},
		{"50,000 filas", staff.Count(50000, "fila", "filas")},
	} {
		assert.Equal(t, each[0], each[1])
	}
}

func TestAPageOutsideTheListIsItsNearest(t *testing.T) {
	all := []int{1, 2, 3, 4, 5}
	assert.Equal(t, staff.Page[int]{Position: staff.Position{Number: 3, Pages: 3, Total: 5}, Rows: []int{5}}, staff.PageOf(all, staff.Paging{Number: 9, Size: 2}))
	assert.Equal(t, []int{1, 2}, staff.PageOf(all, staff.Paging{Number: -1, Size: 2}).Rows)
	assert.Equal(t, staff.Position{Number: 1, Pages: 1}, staff.PageOf([]int{}, staff.Paging{}).Position)
}
