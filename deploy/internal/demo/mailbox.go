package demo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"os"
	"path/filepath"
	"strings"
	"time"
)

type letter struct{ to, subject, text string }

// awaitLetter returns the first mail that the monitor leaves in folder.
func awaitLetter(ctx context.Context, folder string) (letter, error) {
	for {
		entries, _ := os.ReadDir(folder) // it may not exist before the first mail
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".eml" {
				return readLetter(filepath.Join(folder, entry.Name()))
			}
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return letter{}, fmt.Errorf("no mail came: %w", ctx.Err())
		}
	}
}

func readLetter(path string) (letter, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return letter{}, err
	}
	message, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		return letter{}, err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return letter{}, err
	}
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return letter{}, err
	}
	plain, err := multipart.NewReader(message.Body, parameters["boundary"]).NextPart() // the text comes before the HTML
	if err != nil {
		return letter{}, err
	}
	text, err := io.ReadAll(plain)
	return letter{message.Header.Get("To"), subject, strings.ReplaceAll(string(text), "\r\n", "\n")}, err
}
