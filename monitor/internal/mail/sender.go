package mail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/espejo-replica/espejo/internal/clock"
	"github.com/espejo-replica/espejo/monitor/internal/delivery"
)

// Sender is the delivery.Transport of mail. Its errors name the cause and the setting to look at.
type Sender struct {
	Config Config
	Clock  clock.Clock
}

// Send implements delivery.Transport.
func (s Sender) Send(ctx context.Context, parcel delivery.Parcel) error {
	message, err := s.encode(parcel)
	if err != nil {
		return delivery.RefusalError{Cause: fmt.Errorf("write the mail to %s: %w", parcel.To, err), Final: true}
	}
	if s.Config.Folder != "" {
		return s.keep(parcel, message)
	}
	return s.converse(ctx, func(server session) error {
		if err := server.address(parcel.To); err != nil {
			return err
		}
		return server.transfer(message)
	})
}

// Check does all that Send does for each recipient, short of handing over a message.
func (s Sender) Check(ctx context.Context) error {
	if s.Config.Folder != "" {
		return nil
	}
	return s.converse(ctx, func(server session) (refusals error) {
		for _, to := range slices.Concat(s.Config.Recipients()) {
			refusals = errors.Join(refusals, server.address(to))
		}
		return refusals
	})
}

func (s Sender) encode(parcel delivery.Parcel) ([]byte, error) {
	from := s.Config.from()
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	message.FromMailAddress(from)
	if err := message.To(parcel.To); err != nil {
		return nil, err
	}
	message.Subject(parcel.Subject)
	message.SetDateWithValue(s.Clock.Now())
	message.SetMessageIDWithValue(parcel.Key + from.Address[strings.LastIndex(from.Address, "@"):])
	message.SetGenHeader("Auto-Submitted", "auto-generated") // no out-of-office replies
	message.SetBodyString(gomail.TypeTextPlain, parcel.Text)
	message.AddAlternativeString(gomail.TypeTextHTML, parcel.HTML)
	var encoded bytes.Buffer
	_, err := message.WriteTo(&encoded)
	return encoded.Bytes(), err
}

// keep writes under another name first, so that a reader never sees half a mail.
func (s Sender) keep(parcel delivery.Parcel, message []byte) error {
	path := filepath.Join(s.Config.Folder, s.Clock.Now().Format("20060102-150405.000000-")+parcel.Key[:8])
	err := os.MkdirAll(s.Config.Folder, 0o750)
	if err == nil {
		err = os.WriteFile(path+".tmp", message, 0o640)
	}
	if err == nil {
		err = os.Rename(path+".tmp", path+".eml")
	}
	if err != nil {
		return fmt.Errorf("keep the mail in MONITOR_CORREO_CARPETA: %w", err)
	}
	return nil
}
