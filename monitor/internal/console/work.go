package console

import "html/template"

// workWords are the functions that the pages of reservations, pending work and rates call.
var workWords = template.FuncMap{}

// workRoutes are the pages of reservations, pending work and rates.
func (c *Console) workRoutes() []route { return nil }
