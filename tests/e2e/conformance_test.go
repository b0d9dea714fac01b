package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/espejo-replica/espejo/internal/httpx"
)

const openAPIFile = "../../docs/openapi.yaml"

// conformance is a transport that holds Espejo's public routes to the OpenAPI document. Every reply
// must fit it, and so must every request that was accepted: a test may send any bad one that is refused.
type conformance struct {
	next     http.RoundTripper
	document *openapi3.T
	router   routers.Router
	first    atomic.Pointer[error] // breach
}

func newConformance(next http.RoundTripper) (*conformance, error) {
	loader := openapi3.NewLoader()
	document, err := loader.LoadFromFile(openAPIFile)
	if err == nil {
		err = document.Validate(loader.Context)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", openAPIFile, err)
	}
	for _, path := range document.Paths.Map() {
		for _, operation := range path.Operations() {
			for _, response := range operation.Responses.Map() {
				closeObjects(response.Value.Content.Get("application/json").Schema, false)
			}
		}
	}
	router, err := gorillamux.NewRouter(document)
	return &conformance{next: next, document: document, router: router}, err
}

// closeObjects makes an undocumented field of a reply a breach. The document itself leaves replies
// open, so that clients made from it outlive a new field. A part of an allOf sees its siblings' fields.
func closeObjects(ref *openapi3.SchemaRef, part bool) {
	if ref == nil {
		return
	}
	schema := ref.Value
	if len(schema.Properties) > 0 && !part {
		schema.AdditionalProperties.Has = new(false)
	}
	for _, property := range schema.Properties {
		closeObjects(property, false)
	}
	for _, each := range schema.AllOf {
		closeObjects(each, true)
	}
	closeObjects(schema.Items, false)
}

func (c *conformance) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	public := strings.HasPrefix(request.URL.Path, "/reservaciones/") || strings.HasPrefix(request.URL.Path, "/api/")
	if err != nil || !public || response.Header.Get(httpx.RequestIDHeader) == "" { // a stand-in's reply has no id
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if err := c.check(request, response, body); err != nil {
		err = fmt.Errorf("%s %.200s, answered %d %.500s, breaks docs/openapi.yaml: %w", request.Method, request.URL.RequestURI(), response.StatusCode, body, err)
		c.first.CompareAndSwap(nil, &err)
		return nil, err
	}
	whole := *response
	whole.Body = io.NopCloser(bytes.NewReader(body))
	return &whole, nil
}

func (c *conformance) check(request *http.Request, response *http.Response, body []byte) error {
	request = request.Clone(request.Context())
	preflight := request.Method == http.MethodOptions && response.StatusCode == http.StatusNoContent
	accepted := response.StatusCode < http.StatusBadRequest
	route, parameters, err := c.router.FindRoute(request)
	switch {
	case preflight && errors.Is(err, routers.ErrMethodNotAllowed):
		return nil
	case err != nil && accepted:
		return err
	case err != nil, response.Header.Get(httpx.MotivoHeader) == httpx.ErrSignature.Motivo: // so does a service refuse any route
		return c.checkBareRefusal(request, body)
	}
	options := &openapi3filter.Options{
		IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc,
		SchemaValidationOptions: []openapi3.SchemaValidationOption{openapi3.DisableSchemaErrorDetails()},
	}
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route, Options: options}
	if accepted {
		if options.ExcludeRequestBody = request.GetBody == nil; !options.ExcludeRequestBody { // a stream cannot be read twice
			request.Body, _ = request.GetBody() // a copy of bytes in memory
		}
		request.Header.Set("Content-Type", "application/json") // Espejo does not look at it
		if err := openapi3filter.ValidateRequest(request.Context(), input); err != nil {
			return err
		}
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)), Options: options,
	})
}

// checkBareRefusal admits either shape of refusal.
func (c *conformance) checkBareRefusal(request *http.Request, body []byte) error {
	if request.Method == http.MethodHead {
		return nil
	}
	value, err := openapi3filter.JSONBodyDecoder(bytes.NewReader(body), nil, nil, nil)
	if err != nil {
		return err
	}
	schemas := c.document.Components.Schemas
	return openapi3.NewAnyOfSchema(schemas["Refusal"].Value, schemas["Failure"].Value).VisitJSON(value, openapi3.DisableSchemaErrorDetails())
}
