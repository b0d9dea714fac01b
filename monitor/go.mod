module github.com/espejo-replica/espejo/monitor

go 1.26.0

require github.com/espejo-replica/espejo/internal v0.1.0

require (
	github.com/chromedp/cdproto v0.160.1 // indirect
	github.com/chromedp/chromedp v0.24.0 // indirect
	github.com/emersion/go-sasl v0.0.0-20241020182733-b788ff22d5a6 // indirect
	github.com/emersion/go-smtp v0.26.0 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/wneessen/go-mail v0.8.1 // indirect
	golang.org/x/crypto v0.58.0 // indirect
	golang.org/x/text v0.45.0 // indirect
	golang.org/x/time v0.16.0
)

replace github.com/espejo-replica/espejo/internal => ../internal
