package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Doc is a JSON object, read and edited by dotted paths such as "habitaciones.0.idTipoHabitacion".
// It is untyped on purpose: tests see the wire, not the product's structs.
type Doc map[string]any

// ParseDoc keeps numbers as they were written.
func ParseDoc(data []byte) (doc Doc, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&doc)
	return doc, err
}

// Get returns the value at path: nil if it is null or absent.
func (d Doc) Get(path string) any {
	var node any = map[string]any(d)
	if path == "" {
		return node
	}
	for step := range strings.SplitSeq(path, ".") {
		switch parent := node.(type) {
		case map[string]any:
			node = parent[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i >= len(parent) {
				return nil
			}
			node = parent[i]
		default:
			return nil
		}
	}
	return node
}

// Text spells the scalar at path: "OK", "42", "true", or "" if it is null or absent.
func (d Doc) Text(path string) string {
	if value := d.Get(path); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// Len counts the list at path.
func (d Doc) Len(path string) int {
	list, _ := d.Get(path).([]any)
	return len(list)
}

// Set changes the Doc, and returns it. It panics if the path's parent does not exist.
func (d Doc) Set(path string, value any) Doc {
	parent, last := d.split(path)
	if i, err := strconv.Atoi(last); err == nil {
		parent.([]any)[i] = value
	} else {
		parent.(map[string]any)[last] = value
	}
	return d
}

// Delete removes an object's member, and returns the Doc.
func (d Doc) Delete(path string) Doc {
	parent, last := d.split(path)
	delete(parent.(map[string]any), last)
	return d
}

func (d Doc) split(path string) (parent any, last string) {
	dot := strings.LastIndex(path, ".")
	return d.Get(path[:max(0, dot)]), path[dot+1:]
}
